import { messageOf, RoslinError } from "@roslin/base";
import type { Ending } from "../api/swarm.ts";
import type { Functions } from "../functions/functions.ts";
import type { SharedSession } from "../shared-session.ts";
import type { Run } from "./run.ts";

/**
 * Owns the runs of one swarm for a program. It finishes each in the background, and serves the program's functions
 * meanwhile. All the handles of that swarm share it.
 */
export class RunOwner {
  /** Whether work that wakes the swarm should run in this process, with its keys and functions. */
  isOwner: boolean;
  /** The run that is under way, or else the last one, until its ending has been asked for. */
  private last: Promise<Ending> | null = null;
  private isRunning = false;
  /** Events that a loop's body is still handling. One may be a question that it is about to answer. */
  private readonly handling = new Set<Promise<void>>();

  constructor(
    private readonly shared: SharedSession,
    readonly functions: Functions,
  ) {
    this.isOwner = functions.isUsed;
  }

  get current(): Promise<Ending> | null {
    return this.isRunning ? this.last : null;
  }

  /** Resolves with the swarm's name when it is under way. `open` is given the node that serves the functions. */
  async begin(open: (caller: string | undefined) => Promise<Run>, detach = false): Promise<string> {
    const { shared, functions } = this;
    if (detach && functions.isUsed) {
      const why = "Its tools or its schema's refinements are this process's functions, so it cannot be detached.";
      throw new RoslinError("bad_input", `${why} Use tool modules, and a check.`);
    }
    const release = shared.retain();
    const serving = functions.isUsed ? shared.use((session) => functions.serve(session)) : Promise.resolve(null);
    const leave = () => serving.then((node) => node?.stop()).finally(release);
    const run = await serving
      .then((node) => open(node?.name))
      .catch((error) => leave().then(() => Promise.reject(error)));
    this.isOwner = !detach;
    if (detach) {
      await run.detach().finally(leave);
      return run.swarm;
    }

    const ending = this.finish(run)
      .finally(leave)
      .finally(() => {
        if (this.last === ending) this.isRunning = false;
      });
    ending.catch((error) => this.last === ending && shared.warn(messageOf(error)));
    [this.last, this.isRunning] = [ending, true];
    return run.swarm;
  }

  /** The ending of this process's latest run, or null if that has been asked for already, or there is none. */
  async takeEnding(): Promise<Ending | null> {
    for (let run = this.last; run; run = this.last) {
      const ending = await run;
      if (this.last && this.last !== run) continue;
      this.last = null;
      return ending;
    }
    return null;
  }

  async finish(run: Run): Promise<Ending> {
    const beforePausing = async () => {
      // A loop takes its next event within a turn of the event loop.
      for (; this.handling.size > 0; await new Promise(setImmediate)) await Promise.all(this.handling);
    };
    const { view, result, data, delivered } = await run.finish({ beforePausing });
    return { ...view, result, data, ...delivered };
  }

  /** Keeps an unanswered question from pausing the swarm, until the returned function is called. */
  holdOpen(): () => void {
    let done = () => {};
    const handled = new Promise<void>((resolve) => {
      done = resolve;
    }).then(() => void this.handling.delete(handled));
    this.handling.add(handled);
    return done;
  }
}
