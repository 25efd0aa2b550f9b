import { randomUUID } from "node:crypto";
import { RoslinError, settlesWithin } from "@roslin/base";
import type { Pty } from "../kinds/kind.ts";
import { MarkReader } from "./marks.ts";

const READY_MS = 30_000;

export interface Listener {
  output(text: string): void;
  /** `isShared` means that processes remain, and that the terminal will close when they have ended. */
  exited(exitCode: number, isShared: boolean): void;
  closed(): void;
}

/** `watched` saves the folder and exports even around `exec` and `trap`, at some cost in speed. */
export type Mode = "fresh" | "carried" | "watched";

/** A PTY with `terminal.sh` resident on it, which runs one command at a time. */
export class Terminal {
  /** The resident shell's pid as the sandbox sees it. It is also the id of the session. */
  shell = 0;
  isClosed = false;
  readonly closed: Promise<void>;
  private nonce = "ready";
  private onMark: (mark: string) => void = () => {};
  private listener: Listener | null = null;
  private hasStarted = false;
  private startupOutput = "";

  private constructor(private readonly pty: Pty) {
    const marks = new MarkReader();
    pty.onData((chunk) => {
      for (const piece of marks.read(chunk, this.nonce)) {
        if ("mark" in piece) this.onMark(piece.mark);
        else if (this.hasStarted) this.listener?.output(piece.text);
        else if (this.shell === 0) this.startupOutput = (this.startupOutput + piece.text).slice(-500);
      }
    });
    this.closed = pty.closed.then(() => {
      this.isClosed = true;
      this.listener?.closed();
    });
  }

  static async open(pty: Pty): Promise<Terminal> {
    const terminal = new Terminal(pty);
    const ready = new Promise<void>((resolve) => {
      terminal.onMark = (pid) => {
        terminal.shell = Number(pid);
        resolve();
      };
    });
    await settlesWithin(Promise.race([ready, terminal.closed]), READY_MS);
    if (terminal.shell > 0) return terminal;
    pty.close();
    throw new RoslinError("setup", `The sandbox could not open a terminal. ${terminal.startupOutput.trim()}`);
  }

  /** Runs the command in the file `id`. The listener hears nothing of the echo of this request. */
  run(id: string, mode: Mode, listener: Listener): void {
    this.nonce = randomUUID();
    this.listener = listener;
    this.onMark = (mark) => {
      const [kind, exitCode] = mark.split(":");
      this.hasStarted = kind !== "free";
      if (kind === "free") this.listener = null;
      if (kind !== "start") listener.exited(Number(exitCode), kind === "shared");
    };
    // The first newline ends whatever the last command was typed and left unread.
    this.pty.write(`\nrun ${this.nonce} ${id} ${mode}\n`);
  }

  type(keys: string): void {
    this.pty.write(keys);
  }

  close(): void {
    this.pty.close();
  }
}
