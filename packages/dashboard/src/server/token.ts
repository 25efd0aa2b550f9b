import { createHash, timingSafeEqual } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { utimes } from "node:fs/promises";
import { join } from "node:path";
import { type Context, randomId, replaceFile } from "@roslin/client";

const BEAT_MS = 10_000;
const RESTART_MS = 60_000;

/**
 * While no dashboard runs, anything on this machine can take its port, a clone too, and read what pages have stored for
 * it. So a token outlasts only a quick restart on the same port, and a page asks for `proof` before it shows the token.
 */
export class Token {
  readonly text: string;
  private readonly beat: NodeJS.Timeout;

  constructor({ home }: Context, port: number) {
    const file = join(home.folder("dashboard"), `${port}.token`);
    const isRecent = Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) < RESTART_MS;
    this.text = (isRecent && readFileSync(file, "utf8")) || randomId(24);
    replaceFile(file, this.text);
    this.beat = setInterval(() => utimes(file, new Date(), new Date()).catch(() => {}), BEAT_MS);
  }

  matches(given: string | null): boolean {
    return timingSafeEqual(digest(given ?? ""), digest(this.text));
  }

  proof(nonce: string): string {
    return digest(`${nonce}:${this.text}`).toString("hex");
  }

  close(): void {
    clearInterval(this.beat);
  }
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
