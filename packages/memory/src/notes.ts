import { splitAt } from "@roslin/base";

/** About as much as a small embedding model reads, and short enough that several fit in a prompt. */
const PIECE_CHARS = 1000;
const HEADING = /^#{1,6} +\S/;

/** Cuts a file of notes into memories: at headings, and between paragraphs. Each piece begins with its heading. */
export function splitNotes(text: string): string[] {
  const pieces: string[] = [];
  for (const { heading, body } of sectionsOf(text)) {
    let piece = "";
    const close = () => piece.trim() && pieces.push([heading, piece.trim()].filter(Boolean).join("\n"));
    for (const part of body
      .split(/(?<=\n\n)/)
      .flatMap((paragraph) => splitAt(["\n", ". ", "。", " "], paragraph, PIECE_CHARS))) {
      if (piece.length + part.length > PIECE_CHARS) {
        close();
        piece = "";
      }
      piece += part;
    }
    close();
  }
  return pieces;
}

/** A heading with nothing under it is joined to the next. A "#" in a code block is not a heading. */
function sectionsOf(text: string): { heading: string; body: string }[] {
  const sections = [{ heading: "", body: "" }];
  let isInCode = false;
  for (const line of text.split("\n")) {
    const last = sections.at(-1) ?? { heading: "", body: "" };
    if (/^\s*(```|~~~)/.test(line)) isInCode = !isInCode;
    const isHeading = !isInCode && HEADING.test(line) && line.length <= 200;
    if (!isHeading) last.body += `${line}\n`;
    else if (last.body.trim() === "" && last.heading.length < 200) last.heading = `${last.heading}\n${line}`.trim();
    else sections.push({ heading: line, body: "" });
  }
  return sections.map(({ heading, body }) => (body.trim() === "" ? { heading: "", body: heading } : { heading, body }));
}
