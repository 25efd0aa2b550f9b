import { Notifier, type Redactor, settlesWithin } from "@roslin/base";
import type { CommandResult } from "@roslin/protocol";

import type { Capture } from "./capture.ts";
import { isWaitingForInput } from "./input-wait.ts";
import { Keyboard } from "./keyboard.ts";
import type { Recorder } from "./recorder.ts";
import type { Tape } from "./tape.ts";
import type { Mode, Terminal } from "./terminal.ts";

const LOOK_MS = 200;
/** Quiet for this long, and found waiting on this many looks in a row, before it is said to want input. */
const QUIET_MS = 400;
const LOOKS = 2;
const GRACE_MS = 1500;
const KILLED = 128 + 9;

type Ending = { state: "exited"; exitCode: number } | { state: "killed" } | { state: "lost" };

/** What a command needs for people to watch it and type to it. `redactor` is the clone's, for all its commands. */
export interface Gallery {
  track: ReturnType<Tape["open"]>;
  recorder: Recorder;
  redactor: Redactor;
}

/** What a command needs of the sandbox that its terminal belongs to. */
interface TerminalOwner {
  procRoot: string | null;
  giveBack(terminal: Terminal): void;
  signal(terminal: Terminal, signal: "TERM"): Promise<void>;
  retire(terminal: Terminal): Promise<void>;
  isUp(): Promise<boolean>;
}

/** One command on one terminal, from its start until it and all that it left running have ended. */
export class Command {
  /** Set once the command itself has exited, even if it left processes running. */
  exitCode: number | null = null;
  ending: Ending | null = null;
  readonly ended: Promise<void>;
  readonly keyboard: Keyboard;
  /** Its number on the clone's tape. */
  readonly number: number;
  private resolveEnded = () => {};
  private readonly bell = new Notifier();
  private lastActivityMs = performance.now();
  private isBeingKilled = false;

  constructor(
    private readonly sandbox: TerminalOwner,
    private readonly terminal: Terminal,
    readonly capture: Capture,
    id: string,
    mode: Mode,
    { track, redactor }: Gallery,
  ) {
    const shown = redactor.copy().stream();
    this.number = track.terminal;
    this.keyboard = new Keyboard({
      type: (keys) => this.press(keys),
      note: (text) => capture.write(text),
      redactors: { own: capture.redactor, later: redactor },
    });
    this.ended = new Promise((resolve) => {
      this.resolveEnded = resolve;
    });
    terminal.run(id, mode, {
      output: (text) => {
        this.lastActivityMs = performance.now();
        track.write(shown.write(text));
        capture.write(this.keyboard.withoutEcho(text));
      },
      exited: (exitCode, isShared) => {
        this.exitCode = exitCode;
        track.write(shown.end());
        capture.flush();
        this.bell.notify();
        if (isShared) return;
        if (!this.isBeingKilled) sandbox.giveBack(terminal);
        this.end({ state: "exited", exitCode });
      },
      // Only SIGKILL ends the resident shell early while its sandbox stands.
      closed: async () =>
        this.end((await sandbox.isUp()) ? { state: "exited", exitCode: this.exitCode ?? KILLED } : { state: "lost" }),
    });
  }

  /** Whether it is still there to read its terminal. */
  get takesInput(): boolean {
    return !this.ending && this.exitCode === null;
  }

  seemsToWantInput(): boolean {
    return this.takesInput && isWaitingForInput(this.sandbox.procRoot, this.terminal.shell, this.capture.ending);
  }

  /** Waits for the command to exit, or with `all` for everything that it left running too. `hurry` makes it overdue. */
  async wait(waitMs: number, until: "exit" | "all", hurry: AbortSignal): Promise<"over" | "waiting" | "overdue"> {
    const untilMs = performance.now() + waitMs;
    for (let looks = 0; ; ) {
      if (this.ending || (until === "exit" && this.exitCode !== null)) return "over";
      const nowMs = performance.now();
      looks = nowMs - this.lastActivityMs >= QUIET_MS && this.seemsToWantInput() ? looks + 1 : 0;
      if (looks >= LOOKS) return "waiting";
      if (nowMs >= untilMs || hurry.aborted) return "overdue";
      await this.bell.wait(Math.min(LOOK_MS, untilMs - nowMs), hurry);
    }
  }

  /** Types a line. "^C" and the like, alone, press that key. */
  type(line: string): void {
    const key = /^\^([A-Z[\\])$/.exec(line)?.[1];
    this.press(key ? String.fromCharCode(key.charCodeAt(0) - 64) : `${line.replace(/\r?\n$/, "")}\r`);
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

  private press(keys: string): void {
    if (!this.takesInput) return;
    this.lastActivityMs = performance.now();
    this.terminal.type(keys);
  }

  private end(ending: Ending): void {
    this.ending ??= this.isBeingKilled ? { state: "killed" } : ending;
    this.capture.close();
    this.resolveEnded();
    this.bell.notify();
  }
}
