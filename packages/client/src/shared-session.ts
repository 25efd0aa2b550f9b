import { type Context, createContext, Session } from "@roslin/daemon";
import type { Settings } from "./api/roslin.ts";

/** Long enough for a script's next call, which would otherwise wait for the daemon to stop and start again. */
const LINGER_MS = 50;

/** One session for all who need it. It is open only while it is in use, so a script that has finished exits. */
export class SharedSession {
  readonly warn: (text: string) => void;
  private loaded: Context | undefined;
  private opening: Promise<Session> | null = null;
  private closing: Promise<unknown> = Promise.resolve();
  private users = 0;
  private timer: NodeJS.Timeout | undefined;

  /** With `staysOpen`, only `close` closes it. */
  constructor(
    readonly settings: Settings,
    private readonly staysOpen: boolean,
  ) {
    this.warn = settings.onWarning ?? ((text) => process.emitWarning(text, "Roslin"));
  }

  get context(): Context {
    const { cwd = process.cwd(), env = process.env, onProgress = () => {}, envFile } = this.settings;
    this.loaded ??= createContext(cwd, env, onProgress, envFile);
    return this.loaded;
  }

  async use<T>(work: (session: Session) => T | Promise<T>): Promise<T> {
    const release = this.retain();
    try {
      return await work(await this.open());
    } finally {
      release();
    }
  }

  /** Like `use`, for work that yields as it goes. Its signal aborts when the consumer leaves the loop. */
  async *stream<T>(work: (session: Session, signal: AbortSignal) => AsyncIterable<T>): AsyncGenerator<T, void> {
    const release = this.retain();
    const over = new AbortController();
    try {
      yield* work(await this.open(), over.signal);
    } finally {
      over.abort();
      release();
    }
  }

  /** Keeps the session open until the returned function is called. */
  retain(): () => void {
    clearTimeout(this.timer);
    this.users += 1;
    let isHeld = true;
    return () => {
      if (isHeld && --this.users === 0 && !this.staysOpen) this.timer = setTimeout(() => void this.close(), LINGER_MS);
      isHeld = false;
    };
  }

  /** Closes the session at once, unless something still uses one that closes by itself. */
  async close(): Promise<void> {
    const { opening } = this;
    if (this.users > 0 && !this.staysOpen) return;
    clearTimeout(this.timer);
    this.opening = null;
    if (opening) this.closing = opening.then((session) => session.close()).catch(() => {});
    await this.closing;
  }

  private open(): Promise<Session> {
    this.opening ??= this.closing
      .then(() => Session.connect(this.context))
      .catch((error) => {
        this.opening = null;
        throw error;
      });
    return this.opening;
  }
}
