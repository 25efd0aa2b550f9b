import { randomUUID } from "node:crypto";
import { RoslinError, settlesWithin } from "@roslin/base";
import type { Pty } from "../kinds/kind.ts";
import { MarkerReader } from "./markers.ts";

const READY_MS = 30_000;

interface CommandListener {
  output(text: string): void;
  /** `hasLeftovers` means that processes remain, and that the terminal will close when they have ended. */
  exited(exitCode: number, hasLeftovers: boolean): void;
  closed(): void;
}

/**
 * What happens to the shell's current folder and exports. `fresh` neither loads nor saves them, and `carried` does
 * both. `watched` also saves them before `exec` and `trap`, which is slower.
 */
type StateMode = "fresh" | "carried" | "watched";

/** A PTY whose shell runs `terminal.sh`, which takes one command at a time. */
export class Terminal {
  /** The shell's pid as the sandbox sees it. It is also the id of the session. */
  shellPid = 0;
  isClosed = false;
  readonly closed: Promise<void>;
  private nonce = "ready";
  private onMarker: (marker: string) => void = () => {};
  private listener: CommandListener | null = null;
  private hasStarted = false;
  private startupOutput = "";

  private constructor(private readonly pty: Pty) {
    const markers = new MarkerReader();
    pty.onData((chunk) => {
      for (const piece of markers.read(chunk, this.nonce)) {
        if ("marker" in piece) this.onMarker(piece.marker);
        else if (this.hasStarted) this.listener?.output(piece.text);
        else if (this.shellPid === 0) this.startupOutput = (this.startupOutput + piece.text).slice(-500);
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
      terminal.onMarker = (pid) => {
        terminal.shellPid = Number(pid);
        resolve();
      };
    });
    await settlesWithin(Promise.race([ready, terminal.closed]), READY_MS);
    if (terminal.shellPid > 0) return terminal;
    pty.close();
    throw new RoslinError("setup", `The sandbox could not open a terminal. ${terminal.startupOutput.trim()}`);
  }

  /** Runs the command in the file `id`. The listener is not sent the echo of this request. */
  run(id: string, mode: StateMode, listener: CommandListener): void {
    this.nonce = randomUUID();
    this.listener = listener;
    this.onMarker = (marker) => {
      const [kind, exitCode] = marker.split(":");
      this.hasStarted = kind !== "free";
      if (kind === "free") this.listener = null;
      if (kind !== "start") listener.exited(Number(exitCode), kind === "shared");
    };
    // The first newline ends any input that the previous command left unread.
    this.pty.write(`\nrun ${this.nonce} ${id} ${mode}\n`);
  }

  type(keys: string): void {
    this.pty.write(keys);
  }

  close(): void {
    this.pty.close();
  }
}
