const OPENING = "\x1b]roslin;";
const CLOSING = "\x07";
const LONGEST_MARK = 80;

export type Piece = { text: string } | { mark: string };

/** Splits a terminal's output into text and the marks that its resident shell prints, wherever chunks happen to end. */
export class MarkReader {
  private held = "";

  /** Only marks that carry `nonce` count, so a command cannot forge its own end. */
  read(chunk: string, nonce: string): Piece[] {
    const start = `${OPENING}${nonce};`;
    const pieces: Piece[] = [];
    let rest = this.held + chunk;
    for (let at = rest.indexOf(start); at >= 0; at = rest.indexOf(start)) {
      const end = rest.indexOf(CLOSING, at);
      if (end < 0) break;
      pieces.push({ text: rest.slice(0, at) }, { mark: rest.slice(at + start.length, end) });
      rest = rest.slice(end + 1);
    }
    const at = rest.lastIndexOf("\x1b");
    const ending = rest.slice(at);
    const mayBeMark = at >= 0 && ending.length < LONGEST_MARK && (start.startsWith(ending) || ending.startsWith(start));
    this.held = mayBeMark ? ending : "";
    pieces.push({ text: mayBeMark ? rest.slice(0, at) : rest });
    return pieces.filter((piece) => !("text" in piece) || piece.text !== "");
  }
}
