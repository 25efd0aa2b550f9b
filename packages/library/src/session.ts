import { Client, type Context, createContext } from "@roslin/client";
import type { Settings } from "./types.ts";

/** Long enough for the next call of a script, which would otherwise wait for the stack to stop and start again. */
const LINGER_MS = 50;

/** One connection, which is open only while something uses it. So a script that has finished exits. */
export class Session {
  readonly warn: (text: string) => void;
  private made: Context | undefined;
  private joined: Promise<Client> | null = null;
  private closed: Promise<unknown> = Promise.resolve();
  private users = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly settings: Settings) {
    this.warn = settings.onWarning ?? ((text) => process.emitWarning(text, "Roslin"));
  }

  get context(): Context {
    const { cwd = process.cwd(), env = process.env, onProgress = () => {}, envFile } = this.settings;
    this.made ??= createContext(cwd, env, onProgress, envFile);
    return this.made;
  }

  async use<T>(work: (client: Client) => T | Promise<T>): Promise<T> {
    const { client, release } = await this.hold();
    try {
      return await work(client);
    } finally {
      release();
    }
  }

  async hold(): Promise<{ client: Client; release(): void }> {
    clearTimeout(this.timer);
    this.users += 1;
    let isHeld = true;
    const release = () => {
      if (isHeld && --this.users === 0) this.timer = setTimeout(() => void this.close(), LINGER_MS);
      isHeld = false;
    };
    this.joined ??= this.closed.then(() => Client.connect(this.context));
    try {
      return { client: await this.joined, release };
    } catch (error) {
      this.joined = null;
      release();
      throw error;
    }
  }

  /** Closes the connection at once, unless something uses it. */
  async close(): Promise<void> {
    const { joined } = this;
    if (this.users > 0) return;
    clearTimeout(this.timer);
    this.joined = null;
    if (joined) this.closed = joined.then((client) => client.close()).catch(() => {});
    await this.closed;
  }
}
