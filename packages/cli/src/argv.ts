import { RoslinError } from "@roslin/client";

// yargs reads syntax into ordinary words: a last `help` prints the usage, `true` after a flag is swallowed, quotes are
// stripped, and any text that begins with a dash is a flag. Such words reach it behind a NUL, which no argument can hold.

const ESCAPE = "\0";
const FLAG = /^(--?[a-zA-Z][\w-]*)(=.*)?$/s;
const MISREAD = /^(help|true|false)$|^["'-]/;

/** The commands that end in a text, and the place of its first word among their arguments. */
const TEXT_FROM = new Map(Object.entries({ tell: 2, answer: 2, deny: 2, memory: 3 }));

export function escapeArgs(words: string[]): string[] {
  const asText = (word: string) => (MISREAD.test(word) ? ESCAPE + word : word);
  const end = beforeDashes(words).length;
  return words.map((word, at) => {
    if (at === 0 || at === end) return word;
    const [, flag, value] = (at < end && FLAG.exec(word)) || [];
    if (flag === undefined) return asText(word);
    return value === undefined || /^=(true|false)$/.test(value) ? word : `${flag}=${asText(value.slice(1))}`;
  });
}

/** yargs quotes a word in its messages as JSON. */
export function unescapeMessage(message: string): string {
  return unescapeArg(message).replaceAll("\\u0000", "");
}

export function unescapeArg(text: string): string {
  return text.replaceAll(ESCAPE, "");
}

/** Refuses a flag in the middle of an unquoted text. It may be one of the text's words, which would then be lost. */
export function refuseFlagsWithin(text: string[], words: string[]): void {
  const given = beforeDashes(words);
  if (!given.some((_, from) => text.every((word, at) => given[from + at] === word))) throw flagInText();
}

/** Refuses `--help` after a text for the same reason: the usage with exit 0 would look as if the text had been sent. */
export function refuseHelpAfterText(words: string[]): void {
  const given = beforeDashes(words);
  const at = given.findIndex((word) => /^(--help|-h|--version)$/.test(word));
  const [command = "", ...rest] = given.slice(0, Math.max(0, at)).filter((word) => !FLAG.test(word));
  if (rest.length >= (TEXT_FROM.get(command) ?? Infinity)) throw flagInText();
}

function beforeDashes(words: string[]): string[] {
  return words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
}

function flagInText(): RoslinError {
  return new RoslinError(
    "bad_input",
    'Nothing was done, because the text has a flag in it. Put it in quotes, or after "--".',
  );
}
