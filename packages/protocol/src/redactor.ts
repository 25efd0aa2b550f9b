import { mapStrings } from "./text.ts";

const MASK = "[redacted]";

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

  /** One that masks the same, and can be added to without changing this one. */
  copy(): Redactor {
    const copy = new Redactor([]);
    copy.secrets = this.secrets;
    return copy;
  }

  text(text: string): string {
    return this.secrets.reduce((clean, secret) => clean.replaceAll(secret, MASK), text);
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
