import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { awakeMs, Notifier, oneLine, type Redactor, settlesWithin } from "@roslin/base";
import type { CommandRequest, CommandResult } from "@roslin/protocol";
import type { Sandbox } from "../sandbox.ts";
import { Capture } from "./capture.ts";
import type { FrameBuffer } from "./frame-buffer.ts";
import { isWaitingForInput } from "./input-wait.ts";
import { Keyboard } from "./keyboard.ts";
import { OutputFile } from "./output-file.ts";
import type { OutputFolder } from "./output-folder.ts";
import { type Recorder, Recording } from "./recorder.ts";
import type { Terminal } from "./terminal.ts";

const POLL_MS = 200;
/** A command wants input if it is quiet for `QUIET_MS`, and is then found waiting on `WAITING_POLLS` polls in a row. */
const QUIET_MS = 400;
const WAITING_POLLS = 2;
const KILL_GRACE_MS = 1500;
const SIGKILL_EXIT_CODE = 128 + 9;

type Ending = { state: "exited"; exitCode: number } | { state: "killed" } | { state: "lost" };

/** Where all of one clone's commands show their output, and the redactor that it passes through. */
interface Outputs {
  folder: OutputFolder;
  frames: FrameBuffer;
  recorder: Recorder;
  redactor: Redactor;
}

/** One command on one terminal. It starts when it is constructed, and ends when all of its processes have ended. */
export class Command {
  /** Set once the command itself has exited, even if it left processes running. */
  exitCode: number | null = null;
  ending: Ending | null = null;
  readonly ended: Promise<void>;
  readonly capture: Capture;
  readonly keyboard: Keyboard;
  /** Identifies its frames in the frame buffer. */
  readonly number: number;
  private resolveEnded = () => {};
  private readonly notifier = new Notifier();
  private lastActivityMs = awakeMs();
  private isBeingKilled = false;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly terminal: Terminal,
    { id, command: text, fresh }: CommandRequest,
    { folder, frames, recorder, redactor }: Outputs,
  ) {
    const [outside, inside] = [sandbox.launch.folders.shared, sandbox.handle.folders.shared];
    // The text goes in a file, because a terminal cuts a line at 4 KB and an argument list ends at 128 KB.
    const script = join(outside, "commands", id);
    writeFileSync(script, `${text}\n`);
    this.ended = new Promise((resolve) => {
      this.resolveEnded = resolve;
    });
    void this.ended.then(() => setImmediate(() => rmSync(script, { force: true })));

    // An attached user sees the echo of what they type to this command. The model and the recording do not.
    const title = oneLine(redactor.text(text), 200);
    const [live, liveRedactor] = [frames.open(title), redactor.copy().stream()];
    const ownRedactor = redactor.copy();
    this.number = live.terminal;
    this.capture = new Capture(
      new OutputFile(folder, `${id}.txt`, `${inside}/output`),
      new Recording(recorder, { terminal: Number(id), command: title }, ownRedactor),
      ownRedactor,
      `${inside}/commands/${id}`,
    );
    this.keyboard = new Keyboard({
      type: (keys) => this.press(keys),
      note: (note) => this.capture.write(note),
      redactors: { own: ownRedactor, later: redactor },
    });

    terminal.run(id, fresh ? "fresh" : /\b(exec|trap)\b/.test(text) ? "watched" : "carried", {
      output: (chunk) => {
        this.lastActivityMs = awakeMs();
        live.write(liveRedactor.write(chunk));
        this.capture.write(this.keyboard.withoutEcho(chunk));
      },
      exited: (exitCode, hasLeftovers) => {
        this.exitCode = exitCode;
        live.write(liveRedactor.end());
        this.capture.flush();
        this.notifier.notify();
        if (hasLeftovers) return;
        if (!this.isBeingKilled) sandbox.releaseTerminal(terminal);
        this.end({ state: "exited", exitCode });
      },
      // While the sandbox is up, only SIGKILL can end the terminal's shell early.
      closed: async () => {
        const isUp = await sandbox.isUp();
        this.end(isUp ? { state: "exited", exitCode: this.exitCode ?? SIGKILL_EXIT_CODE } : { state: "lost" });
      },
    });
  }

  get takesInput(): boolean {
    return !this.ending && this.exitCode === null;
  }

  seemsToWantInput(): boolean {
    const { procRoot } = this.sandbox.handle;
    return this.takesInput && isWaitingForInput(procRoot, this.terminal.shellPid, this.capture.lastOutput);
  }

  /** Waits for the command to exit, or with `all` for every process that it left. An interrupt counts as overdue. */
  async wait(waitMs: number, until: "exit" | "all", interrupt: AbortSignal): Promise<"over" | "waiting" | "overdue"> {
    const untilMs = awakeMs() + waitMs;
    for (let polls = 0; ; ) {
      if (this.ending || (until === "exit" && this.exitCode !== null)) return "over";
      const nowMs = awakeMs();
      polls = nowMs - this.lastActivityMs >= QUIET_MS && this.seemsToWantInput() ? polls + 1 : 0;
      if (polls >= WAITING_POLLS) return "waiting";
      if (nowMs >= untilMs || interrupt.aborted) return "overdue";
      await this.notifier.wait(Math.min(POLL_MS, untilMs - nowMs), interrupt);
    }
  }

  /** Types a line. A line such as "^C" presses that control key instead. */
  type(line: string): void {
    const key = /^\^([A-Z[\\])$/.exec(line)?.[1];
    this.press(key ? String.fromCharCode(key.charCodeAt(0) - 64) : `${line.replace(/\r?\n$/, "")}\r`);
  }

  /** Ends every process of the terminal's session. */
  async kill(): Promise<void> {
    if (this.ending) return;
    this.isBeingKilled = true;
    await this.sandbox.signal(this.terminal, "TERM");
    await settlesWithin(this.ended, KILL_GRACE_MS);
    await this.sandbox.killTerminal(this.terminal);
    this.end({ state: "killed" });
  }

  /** How it ended, with the output that has not been taken yet. Null while any of its processes is running. */
  async result(maxChars: number): Promise<CommandResult | null> {
    const { ending } = this;
    if (!ending) return null;
    const output = await this.capture.take(maxChars);
    return ending.state === "exited" ? { ...ending, output, job: null } : { ...ending, output };
  }

  private press(keys: string): void {
    if (!this.takesInput) return;
    this.lastActivityMs = awakeMs();
    this.terminal.type(keys);
  }

  private end(ending: Ending): void {
    this.ending ??= this.isBeingKilled ? { state: "killed" } : ending;
    this.capture.close();
    this.resolveEnded();
    this.notifier.notify();
  }
}
