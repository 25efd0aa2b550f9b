import { oneLine } from "@roslin/base";
import type { FrameBatch } from "@roslin/protocol";
import type { Jobs } from "./jobs.ts";
import type { Command } from "./terminal/command.ts";
import { Tape } from "./terminal/tape.ts";

/** Well within the time that a caller waits for an answer. */
const VIEW_WAIT_MS = 2000;

/** One clone's terminals as a person who attaches meets them. */
export class Viewing {
  private readonly tape = new Tape();
  private readonly live = new Set<Command>();
  private lastPress = "";

  constructor(private readonly jobs: Jobs) {}

  /** Starts a command with a track on the tape, and offers it to keys until it has ended. */
  show(text: string, start: (track: ReturnType<Tape["open"]>) => Command): Command {
    const command = start(this.tape.open(oneLine(text, 200)));
    this.live.add(command);
    void command.ended.then(() => this.live.delete(command));
    return command;
  }

  view(job: number | null, after: FrameBatch["position"] | null): Promise<FrameBatch> {
    return this.tape.read(after, job === null ? null : (this.jobs.commandOf(job)?.number ?? 0), VIEW_WAIT_MS);
  }

  /** With no job named, the keys go to the newest command that wants input, or else to the newest. */
  async press(job: number | null, id: string, keys: string): Promise<boolean> {
    if (id === this.lastPress) return true;
    const candidates = (job === null ? [...this.live] : [this.jobs.commandOf(job)]).filter((each) => each?.takesInput);
    const command = candidates.findLast((each) => each?.seemsToWantInput()) ?? candidates.at(-1);
    if (!command) return false;
    this.lastPress = id;
    await command.keyboard.press(keys);
    return true;
  }
}
