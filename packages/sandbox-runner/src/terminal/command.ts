import { Bell, type CommandResult, settlesWithin } from "@roslin/protocol";
import type { Sandbox } from "../sandbox.ts";
import type { Capture } from "./capture.ts";
import { isWaitingForInput } from "./input-wait.ts";
import type { Mode, Terminal } from "./terminal.ts";

const LOOK_MS = 200;
/** Quiet for this long, and found waiting on this many looks in a row, before it is said to want input. */
const QUIET_MS = 400;
const LOOKS = 2;
const GRACE_MS = 1500;
const KILLED = 128 + 9;

type Ending = { state: "exited"; exitCode: number } | { state: "killed" } | { state: "lost" };

/** One command on one terminal, from its start until it and all that it left running have ended. */
export class Command {
  /** Set once the command itself has exited, even if it left processes running. */
  exitCode: number | null = null;
  ending: Ending | null = null;
  readonly ended: Promise<void>;
  private resolveEnded = () => {};
  private readonly bell = new Bell();
  private lastActivityMs = performance.now();
  private isBeingKilled = false;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly terminal: Terminal,
    readonly capture: Capture,
    id: string,
    mode: Mode,
  ) {
    this.ended = new Promise((resolve) => {
      this.resolveEnded = resolve;
    });
    terminal.run(id, mode, {
      output: (text) => {
        this.lastActivityMs = performance.now();
        capture.write(text);
      },
      exited: (exitCode, isShared) => {
        this.exitCode = exitCode;
        capture.flush();
        this.bell.ring();
        if (isShared) return;
        if (!this.isBeingKilled) sandbox.giveBack(terminal);
        this.end({ state: "exited", exitCode });
      },
      // Only SIGKILL ends the resident shell early while its sandbox stands.
      closed: async () =>
        this.end((await sandbox.isUp()) ? { state: "exited", exitCode: this.exitCode ?? KILLED } : { state: "lost" }),
    });
  }

  /** Waits for the command to exit, or with `all` for everything that it left running too. */
  async wait(waitMs: number, until: "exit" | "all"): Promise<"over" | "waiting" | "overdue"> {
    const untilMs = performance.now() + waitMs;
    for (let looks = 0; ; ) {
      if (this.ending || (until === "exit" && this.exitCode !== null)) return "over";
      const nowMs = performance.now();
      const isQuiet = this.exitCode === null && nowMs - this.lastActivityMs >= QUIET_MS;
      looks =
        isQuiet && isWaitingForInput(this.sandbox.procRoot, this.terminal.shell, this.capture.ending) ? looks + 1 : 0;
      if (looks >= LOOKS) return "waiting";
      if (nowMs >= untilMs) return "overdue";
      await this.bell.wait(Math.min(LOOK_MS, untilMs - nowMs));
    }
  }

  /** Types a line. "^C" and the like, alone, press that key. */
  type(line: string): void {
    if (this.ending || this.exitCode !== null) return;
    const key = /^\^([A-Z[\\])$/.exec(line)?.[1];
    this.lastActivityMs = performance.now();
    this.terminal.type(key ? String.fromCharCode(key.charCodeAt(0) - 64) : `${line.replace(/\r?\n$/, "")}\r`);
  }

  /** Ends every process of the terminal's session. */
  async kill(): Promise<void> {
    if (this.ending) return;
    this.isBeingKilled = true;
    await this.sandbox.signal(this.terminal, "TERM");
    await settlesWithin(this.ended, GRACE_MS);
    await this.sandbox.retire(this.terminal);
    this.end({ state: "killed" });
  }

  /** How it ended, with the output that has not been taken yet. Null while any of it runs. */
  async result(maxChars: number): Promise<CommandResult | null> {
    const { ending } = this;
    if (!ending) return null;
    const output = await this.capture.take(maxChars);
    return ending.state === "exited" ? { ...ending, output, job: null } : { ...ending, output };
  }

  private end(ending: Ending): void {
    this.ending ??= this.isBeingKilled ? { state: "killed" } : ending;
    this.capture.close();
    this.resolveEnded();
    this.bell.ring();
  }
}
