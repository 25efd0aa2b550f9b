import { mapStrings } from "./text.ts";

export const MASK = "[redacted]";

/** Shorter values are placeholders such as "ollama", and masking them would mangle ordinary words. */
export const SHORTEST_SECRET = 8;

export class Redactor {
  private secrets: string[] = [];

  constructor(secrets: Iterable<string>) {
    for (const secret of secrets) this.add(secret);
  }

  add(secret: string, shortest = SHORTEST_SECRET): void {
    if (secret.length < shortest || this.secrets.includes(secret)) return;
    // Longest first, so that a secret which contains another leaves no remainder.
    this.secrets = [...this.secrets, secret].sort((a, b) => b.length - a.length);
  }

  /** A redactor with the same secrets, which can be added to without changing this one. */
  copy(): Redactor {
    const copy = new Redactor([]);
    copy.secrets = this.secrets;
    return copy;
  }

  text(text: string): string {
    const clean = this.secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
    return clean.includes("…") ? this.secrets.reduce(withoutClipped, clean) : clean;
  }

  foundIn(text: string): string[] {
    return this.secrets.filter((secret) => text.includes(secret));
  }

  /** A copy of plain data in which every string is redacted. */
  deep<T>(value: T): T {
    return mapStrings(value, (text) => this.text(text));
  }

  /** For text that comes in chunks: an ending that may be the start of a secret is held back for the next chunk. */
  stream(): { write(chunk: string): string; end(): string } {
    let held = "";
    const write = (chunk: string) => {
      const text = held + chunk;
      const cut = this.safeLength(text);
      held = text.slice(cut);
      return this.text(text.slice(0, cut));
    };
    const end = () => {
      const rest = this.text(held);
      held = "";
      return rest;
    };
    return { write, end };
  }

  /** The longest start of `text` that neither ends inside a secret nor in what could become one. */
  private safeLength(text: string): number {
    const straddles = (secret: string, cut: number) => {
      for (let at = Math.max(0, cut - secret.length + 1); at < cut; at++) {
        if (text[at] === secret[0] && secret.startsWith(text.slice(at, at + secret.length))) return true;
      }
      return false;
    };
    let cut = text.length;
    while (this.secrets.some((secret) => straddles(secret, cut))) cut--;
    return cut;
  }
}

/** A text that was clipped before it was masked can have part of a secret on either side of its "…". */
function withoutClipped(text: string, secret: string): string {
  const [start, end] = [secret.slice(0, SHORTEST_SECRET), secret.slice(-SHORTEST_SECRET)];
  if (!text.includes(start) && !text.includes(end)) return text;
  const parts = text.split(/(\n?…\n?)/);
  const mask = (part: string, at: number) => {
    const from = at < parts.length - 1 ? part.lastIndexOf(start) : -1;
    const head = from >= 0 && secret.startsWith(part.slice(from)) ? part.slice(0, from) + MASK : part;
    const to = at > 0 && head.includes(end) ? head.indexOf(end) + end.length : 0;
    return to > 0 && secret.endsWith(head.slice(0, to)) ? MASK + head.slice(to) : head;
  };
  return parts.map(mask).join("");
}
