const MAX_NESTING = 16;
const CLOSERS: Record<string, string> = { "$(": ")", "<(": ")", ">(": ")", "(": ")", "`": "`" };
const OPENER = /[$<>]?\(|`/y;
const HEREDOC = /<<-?[ \t]*((?:[^\s;&|<>()'"\\]|\\.|'[^']*'|"[^"]*")+)/y;
const REDIRECTION = /<<<|&>>?|[<>]&|>[>|]|[<>]/y;

/** Stands in a word for the output of a substitution, which cannot be known beforehand. */
const UNKNOWN = "$_";

/**
 * The simple commands of a shell text, as their words without quotes: those of every pipeline, list, subshell and
 * substitution, and the lines of each here-document too, since a shell may be reading it. A redirection's operator is a
 * word of its own. Null for a text that is nested too deeply to follow.
 */
export function simpleCommands(text: string, depth = 0): string[][] | null {
  const reader = new Reader(text);
  return reader.readList(null, depth) ? reader.commands : null;
}

class Reader {
  readonly commands: string[][] = [];
  private at = 0;

  constructor(private readonly text: string) {}

  /** Reads up to `closer`, or to the end. False if the nesting is too deep. */
  readList(closer: string | null, depth: number): boolean {
    if (depth > MAX_NESTING) return false;
    const { text } = this;
    const delimiters: string[] = [];
    let words: string[] = [];
    let word: string | null = null;
    let isQuoted = false;
    const endWord = () => {
      if (word !== null) words.push(word);
      word = null;
    };
    const endCommand = () => {
      endWord();
      if (words.length > 0) this.commands.push(words);
      words = [];
    };
    const add = (part: string) => {
      word = (word ?? "") + part;
    };

    while (this.at < text.length) {
      const character = text.charAt(this.at);
      if (character === closer && (!isQuoted || closer === "`")) break;
      const opener = isQuoted && character !== "$" && character !== "`" ? undefined : this.take(OPENER)?.[0];
      if (opener) {
        if (opener === "(") endCommand();
        else add(UNKNOWN);
        if (!this.readList(CLOSERS[opener] ?? null, depth + 1)) return false;
        continue;
      }
      const heredoc = isQuoted ? null : this.take(HEREDOC);
      const redirection = isQuoted || heredoc ? null : this.take(REDIRECTION);
      if (heredoc) delimiters.push((heredoc[1] ?? "").replace(/['"\\]/g, ""));
      if (heredoc || redirection) {
        // A number before the operator names a descriptor.
        if (/^\d+$/.test(word ?? "")) word = null;
        endWord();
        if (redirection) words.push(redirection[0]);
        continue;
      }

      this.at += 1;
      if (character === "\\") {
        const escaped = text.charAt(this.at++);
        if (escaped !== "\n") add(escaped);
      } else if (character === '"') {
        isQuoted = !isQuoted;
        add("");
      } else if (isQuoted) add(character);
      else if (character === "$" && text[this.at] === "'")
        add(
          this.take(/'(?:\\.|[^'\\])*'?/sy)?.[0]
            .replace(/^'|'$/g, "")
            .replace(/\\./gs, UNKNOWN) ?? "",
        );
      else if (character === "'") add(this.take(/([^']*)'?/y)?.[1] ?? "");
      else if (character === "#" && word === null) this.take(/[^\n]*/y);
      else if (character === " " || character === "\t") endWord();
      else if (!/[\n;&|)]/.test(character)) add(character);
      else {
        endCommand();
        if (character === "\n" && !delimiters.splice(0).every((each) => this.readHeredoc(each, depth))) return false;
      }
    }
    this.at += 1;
    endCommand();
    return true;
  }

  /** Line by line, so that an apostrophe in its prose hides nothing that comes after. */
  private readHeredoc(delimiter: string, depth: number): boolean {
    while (this.at < this.text.length) {
      const line = this.take(/([^\n]*)\n?/y)?.[1] ?? "";
      if (line.trim() === delimiter) break;
      const inner = simpleCommands(
        line.includes("$(") || line.includes("`") ? line.replaceAll("'", "") : line,
        depth + 1,
      );
      if (!inner) return false;
      for (const words of inner) this.commands.push(words);
    }
    return true;
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text);
    if (match) this.at = pattern.lastIndex;
    return match;
  }
}
