import { bringBack, type Client, messageOf, type Run, type Waker } from "@roslin/client";
import { activeTopLevel, type SwarmState } from "@roslin/state";
import type { Functions } from "./functions.ts";
import type { Session } from "./session.ts";
import type { Ending } from "./types.ts";

/** Starts or resumes a swarm. `caller` is the node that serves this process's functions, if it has any. */
type Opener = (client: Client, caller: string | undefined) => Promise<Run>;

/** This process's part in one swarm. While a shift is on, the swarm runs with this process's keys and functions. */
export class Shifts {
  /** The shift that is on, or else the last, until its ending has been asked for. */
  private last: Promise<Ending> | null = null;
  private isOn = false;
  private isOurs: boolean;
  /** Events that a loop's body is still handling. One may be a question that it is about to answer. */
  private readonly handling = new Set<Promise<void>>();

  constructor(
    private readonly session: Session,
    readonly functions: Functions,
  ) {
    this.isOurs = functions.isUsed;
  }

  get current(): Promise<Ending> | null {
    return this.isOn ? this.last : null;
  }

  /** Resolves with the swarm's name when it is under way. */
  async begin(open: Opener, detach = false): Promise<string> {
    const { client, release } = await this.session.hold();
    const serving = this.functions.serve(client);
    const leave = () => serving.then((served) => served?.stop()).finally(release);
    const run = await serving
      .then((served) => open(client, served?.name))
      .catch((error) => leave().then(() => Promise.reject(error)));
    this.isOurs = !detach;
    if (detach)
      return run
        .detach()
        .finally(leave)
        .then(() => run.swarm);

    const shift = this.follow(run)
      .finally(leave)
      .finally(() => {
        if (this.last === shift) this.isOn = false;
      });
    shift.catch((error) => this.last === shift && this.session.warn(messageOf(error)));
    [this.last, this.isOn] = [shift, true];
    return run.swarm;
  }

  async ending(follow: (client: Client) => Promise<Run>, isOfSwarm: boolean): Promise<Ending> {
    for (let shift = isOfSwarm ? this.last : null; shift; shift = this.last) {
      const ending = await shift;
      if (this.last && this.last !== shift) continue;
      this.last = null;
      return ending;
    }
    return this.session.use(async (client) => this.follow(await follow(client)));
  }

  /** For a swarm that this process has run, what a message wakes runs here too. Any other wakes in the background. */
  waker(client: Client, resume: () => Promise<unknown>): Waker | undefined {
    if (!this.isOurs) return undefined;
    return async ({ swarm, resume: isPaused }) => {
      if (this.isOn && !isPaused) return false;
      const { key } = await client.call("find", { swarm });
      if (!isAsleep(await client.state(key))) return false;
      await resume();
      return true;
    };
  }

  /** Returns what to call when the event has been handled. */
  attend(): () => void {
    let done = () => {};
    const handled = new Promise<void>((resolve) => {
      done = resolve;
    }).then(() => void this.handling.delete(handled));
    this.handling.add(handled);
    return done;
  }

  private async follow(run: Run): Promise<Ending> {
    const beforeLeaving = async () => {
      // A loop takes its next event within a turn of the event loop.
      for (; this.handling.size > 0; await new Promise(setImmediate)) await Promise.all(this.handling);
    };
    const view = await run.watch({ beforeLeaving }).finally(() => run.release());
    const state = await run.client.state(run.key);
    const files = (await bringBack(run.client, state, this.session.warn)) ?? [];
    const { result = null, data = null } =
      view.clones.find(({ name }) => name === (run.clone ?? speakerOf(state))) ?? {};
    return { ...view, result, data, files };
  }
}

/** It has work, and only lacks someone to run it. A pause that a person or a limit made is not lifted by a message. */
function isAsleep({ pause }: SwarmState): boolean {
  return pause !== null && pause.limit === undefined && (pause.cause === "idle" || pause.cause === "lost");
}

/** The clone whose result is the swarm's. */
function speakerOf(state: SwarmState): string | undefined {
  const all = activeTopLevel(state).map(({ spec }) => spec);
  const leads = all.filter(({ last }) => last);
  const names = new Set(
    (leads.length > 0 ? leads : all).map(({ name, race }) => state.races.get(race ?? "")?.winner ?? name),
  );
  return names.size === 1 ? [...names][0] : undefined;
}
