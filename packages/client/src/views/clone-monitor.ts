import { type Session, throughOutages } from "@roslin/daemon";
import type { LogLine, RecordedFrame, ScreenLine } from "@roslin/protocol";
import { Emulator } from "./emulator.ts";

const ROWS = 1000;
/** Older frames would only scroll out of sight. */
const UNPLAYED_CHARS = 256 * 1024;

/** One clone's log, its reply as it is written, and its terminal. What a viewer has not taken yet is bounded. */
export class CloneMonitor {
  /** The text of the reply that is being streamed. */
  words = "";
  fault: unknown = null;
  private unread: LogLine[] = [];
  private unplayed: RecordedFrame[] = [];
  private unplayedChars = 0;
  private emulator: Promise<Emulator> | undefined;
  private onDrained: (() => void) | null = null;

  /** With `maxUnread` lines waiting to be taken, it stops reading the log. */
  constructor(
    session: Session,
    { swarm, key, clone }: { swarm: string; key: string; clone: string },
    signal: AbortSignal,
    maxUnread = Infinity,
  ) {
    const [log, recording] = [session.bus.log(swarm, clone), session.bus.recording(key, clone)];
    const readLog = async () => {
      for await (const line of log.read(signal)) {
        if (signal.aborted) return;
        if (line.type === "words") continue;
        if (line.type !== "waiting") this.words = "";
        if (this.unread.push(line) >= maxUnread)
          await new Promise<void>((resolve) => {
            this.onDrained = resolve;
          });
      }
    };
    const readRecording = async () => {
      for await (const frame of recording.read(signal)) {
        if (signal.aborted) return;
        this.unplayed.push(frame);
        this.unplayedChars += frame.text.length + frame.command.length;
        while (this.unplayedChars > UNPLAYED_CHARS && this.unplayed.length > 1) {
          const { text = "", command = "" } = this.unplayed.shift() ?? {};
          this.unplayedChars -= text.length + command.length;
        }
      }
    };
    signal.addEventListener("abort", () => this.onDrained?.());
    session.bus.followText(key, clone, (words) => Object.assign(this, { words }), signal);
    Promise.all([readLog, readRecording].map((read) => throughOutages(read, signal))).catch((error) => {
      this.fault = error;
    });
  }

  takeLines(): LogLine[] {
    const lines = this.unread;
    this.unread = [];
    this.onDrained?.();
    return lines;
  }

  /** The last rows of its terminal, or null if that has shown nothing since the last call. */
  async takeScreen(): Promise<ScreenLine[] | null> {
    const frames = this.unplayed;
    if (frames.length === 0) return null;
    [this.unplayed, this.unplayedChars] = [[], 0];
    this.emulator ??= Emulator.open(ROWS);
    const emulator = await this.emulator;
    await emulator.play(frames);
    return emulator.lines(ROWS);
  }
}
