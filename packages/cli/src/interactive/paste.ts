import { plural } from "@roslin/client";

const PASTE = { start: "\x1b[200~", end: "\x1b[201~" };
const ALT_ENTER = "\x1b\r";
/** Stands for a line break, which the editor could not otherwise hold. */
const BREAK = "↵";
const LONGEST_INLINE = 400;

/** Turns pasted text into something that fits on one editable line, and back again. */
export class Pastes {
  private readonly long = new Map<string, string>();
  /** A paste whose end has not come yet. */
  private open: string | null = null;

  /** The keys to give the editor for a chunk of the terminal's input. */
  keysFor(chunk: string): string {
    if (this.open !== null) {
      const [pasted = "", ...after] = (this.open + chunk).split(PASTE.end);
      this.open = after.length === 0 ? pasted : null;
      return after.length === 0 ? "" : this.fold(pasted) + this.keysFor(after.join(PASTE.end));
    }
    const at = chunk.indexOf(PASTE.start);
    if (at >= 0) {
      const before = this.keysFor(chunk.slice(0, at));
      this.open = "";
      return before + this.keysFor(chunk.slice(at + PASTE.start.length));
    }
    // A terminal that does not mark its pastes still sends one all at once, which nobody types.
    const [, unmarked, enter = ""] = /^(\P{Cc}[^\r\n]*[\r\n]+[^\r\n].*?)(\r?\n|\r)?$/su.exec(chunk) ?? [];
    return unmarked && !chunk.includes("\x1b") ? this.fold(unmarked) + enter : chunk.replaceAll(ALT_ENTER, BREAK);
  }

  fold(pasted: string): string {
    const text = pasted.replace(/\r\n?/g, "\n");
    if (text.length <= LONGEST_INLINE && !/[^\P{Cc}\n]/u.test(text) && !text.includes(BREAK))
      return text.replaceAll("\n", BREAK);
    const token = `[paste ${this.long.size + 1}: ${plural(text.trimEnd().split("\n").length, "line")}]`;
    this.long.set(token, text);
    return token;
  }

  unfold(line: string): string {
    return line.replace(/↵|\[paste \d+: [\d,]+ lines?\]/g, (part) =>
      part === BREAK ? "\n" : (this.long.get(part) ?? part),
    );
  }
}
