// A part of a file may begin or end inside a secret, where no redactor would recognise it. So secrets are blanked before
// the file is cut: each is overwritten with NULs, which no text holds, and everything keeps its line and its position.

import { MASK, type Redactor } from "@roslin/base";

/** Blanks the secrets in a text. `unitsIn` is the length of a text in the unit that positions are counted in. */
export function blank(text: string, redactor: Redactor, unitsIn = (part: string) => part.length): string {
  const blanked = (secret: string) => secret.replace(/[^\r\n]+/g, (line) => "\0".repeat(unitsIn(line)));
  return redactor.foundIn(text).reduce((rest, secret) => rest.replaceAll(secret, blanked(secret)), text);
}

/** A part of a blanked text, as a model may see it. */
export function masked(part: string): string {
  return part.replace(/\0+/g, MASK);
}
