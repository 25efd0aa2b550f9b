import { randomUUID } from "node:crypto";
import { hasCode, listNames, RoslinError, Serial, sleep, unlessAborted } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import {
  type Caller,
  type FrameBatch,
  logLineOf,
  type Target,
  type TerminalFrame,
  type ViewerCalls,
} from "@roslin/protocol";
import { type CloneState, cloneOf, isAtRest, leadOf, namesOf, type SwarmState } from "@roslin/state";

const RETRY_MS = 50;

/** A live view of one clone's terminals. It follows the ledger to find the clone's runner, even when that changes. */
export class Attachment {
  private hasTyped = false;
  private readonly presses = new Serial();

  private constructor(
    private readonly session: Session,
    private state: SwarmState,
    readonly clone: string,
    private readonly job: number | null,
  ) {}

  /** With no clone named, it attaches to the only clone that is at work, or else to the lead. */
  static async open(session: Session, target: Target, job: number | null = null): Promise<Attachment> {
    const { clone, state } = await session.find(target);
    const { name } = (clone === null ? defaultClone(state) : cloneOf(state, clone)).spec;
    if (isAtRest(state, name)) {
      const why = cloneOf(state, name).outcome ? "has ended" : "is paused";
      throw new RoslinError(
        "conflict",
        `${name} ${why}, so it has no terminal. See: roslin logs ${state.name}/${name}`,
      );
    }
    return new Attachment(session, state, name, job);
  }

  get swarm(): string {
    return this.state.name;
  }

  /** What the terminals show, beginning with the latest that they have shown, until the clone ends or pauses. */
  async *frames(signal: AbortSignal): AsyncGenerator<TerminalFrame> {
    const { session, clone, job } = this;
    const { key } = this.state;
    const over = new AbortController();
    const track = (state: SwarmState) => {
      this.state = state;
      return isAtRest(state, clone);
    };
    session
      .stateWhen(key, track, signal)
      .catch(() => {})
      .finally(() => over.abort());
    for (let after: FrameBatch["position"] | null = null; !over.signal.aborted; ) {
      const viewing: Promise<FrameBatch | null> | undefined = this.viewer()?.("view", { key, clone, job, after }).catch(
        ifUnanswered(null),
      );
      const batch: FrameBatch | null = (viewing && (await unlessAborted(viewing, over.signal))) ?? null;
      if (!batch) await sleep(RETRY_MS, over.signal);
      after = batch?.position ?? after;
      yield* batch?.frames ?? [];
    }
  }

  /** False if no command is running to take the keys. */
  press(keys: string): Promise<boolean> {
    if (this.session.connection.isWatcher) return Promise.resolve(false);
    const request = { key: this.state.key, clone: this.clone, job: this.job, id: randomUUID(), keys };
    return this.presses.run(async () => {
      await this.noteTyping();
      return this.viewer()?.("press", request).catch(ifUnanswered(false)) ?? false;
    });
  }

  /** What is typed may be a password, and a command may write that to a file. The report then shows no file. */
  private async noteTyping(): Promise<void> {
    if (this.hasTyped) return;
    const { swarm, clone } = this;
    const line = logLineOf(swarm, clone, {
      type: "notice",
      msg: "a person typed in its terminal",
      fields: { typed: true },
    });
    this.session.bus.writeLog(swarm, clone, JSON.stringify(line));
    await this.session.bus.logs.flush();
    this.hasTyped = true;
  }

  private viewer() {
    const { runner } = cloneOf(this.state, this.clone).sandbox;
    return runner === null ? null : (this.session.bus.runner(runner, 0) as Caller<ViewerCalls>);
  }
}

export function defaultClone(state: SwarmState): CloneState {
  const all = [...state.clones.values()];
  const working = all.filter(({ outcome, epoch }) => !outcome && epoch > 0);
  const lead = leadOf(state);
  const [only, ...others] = working.length > 0 ? working : all;
  const found = others.length === 0 ? only : lead && (working.length === 0 || working.includes(lead)) && lead;
  if (found) return found;
  const names = listNames(namesOf(working.length > 0 ? working : all));
  throw new RoslinError("bad_input", `Name a clone, as ${state.name}/CLONE: ${names}.`);
}

/** Ignores a runner that has gone. The supervisor notices that, and the ledger then says what became of the clone. */
function ifUnanswered<T>(value: T): (error: unknown) => T {
  return (error) => {
    if (!hasCode(error, "unavailable")) throw error;
    return value;
  };
}
