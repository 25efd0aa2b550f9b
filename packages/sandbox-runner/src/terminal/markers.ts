const OPENING = "\x1b]roslin;";
const CLOSING = "\x07";
const MAX_MARKER_CHARS = 80;

type Piece = { text: string } | { marker: string };

/** Splits a terminal's output into text and the markers that `terminal.sh` prints, wherever the chunks end. */
export class MarkerReader {
  private held = "";

  /** Only markers that carry `nonce` count, so a command cannot forge its own end. */
  read(chunk: string, nonce: string): Piece[] {
    const start = `${OPENING}${nonce};`;
    const pieces: Piece[] = [];
    let rest = this.held + chunk;
    for (let at = rest.indexOf(start); at >= 0; at = rest.indexOf(start)) {
      const end = rest.indexOf(CLOSING, at);
      if (end < 0) break;
      pieces.push({ text: rest.slice(0, at) }, { marker: rest.slice(at + start.length, end) });
      rest = rest.slice(end + 1);
    }
    const at = rest.lastIndexOf("\x1b");
    const ending = rest.slice(at);
    const mayBeMarker =
      at >= 0 && ending.length < MAX_MARKER_CHARS && (start.startsWith(ending) || ending.startsWith(start));
    this.held = mayBeMarker ? ending : "";
    pieces.push({ text: mayBeMarker ? rest.slice(0, at) : rest });
    return pieces.filter((piece) => !("text" in piece) || piece.text !== "");
  }
}
