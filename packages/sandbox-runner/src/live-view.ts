import type { FrameBatch } from "@roslin/protocol";
import type { Jobs } from "./jobs.ts";
import type { Command } from "./terminal/command.ts";
import { FrameBuffer } from "./terminal/frame-buffer.ts";

/** Well within the time that a caller waits for an answer. */
const VIEW_WAIT_MS = 2000;

/** Lets an attached user watch one clone's terminals and type to its commands. */
export class LiveView {
  readonly frames = new FrameBuffer();
  private readonly running = new Set<Command>();
  private lastPressId = "";

  constructor(private readonly jobs: Jobs) {}

  add(command: Command): void {
    this.running.add(command);
    void command.ended.then(() => this.running.delete(command));
  }

  view(job: number | null, after: FrameBatch["position"] | null): Promise<FrameBatch> {
    return this.frames.read(after, job === null ? null : (this.jobs.commandOf(job)?.number ?? 0), VIEW_WAIT_MS);
  }

  /** If no job is named, the keys go to the newest command that wants input, or else to the newest command. */
  async press(job: number | null, id: string, keys: string): Promise<boolean> {
    if (id === this.lastPressId) return true;
    const commands = job === null ? [...this.running] : [this.jobs.commandOf(job)];
    const candidates = commands.filter((each) => each?.takesInput);
    const command = candidates.findLast((each) => each?.seemsToWantInput()) ?? candidates.at(-1);
    if (!command) return false;
    this.lastPressId = id;
    await command.keyboard.press(keys);
    return true;
  }
}
