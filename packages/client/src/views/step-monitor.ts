import { type Session, throughOutages } from "@roslin/daemon";
import type { Span } from "@roslin/protocol";
import { cloneOf, ownChanges, StepReader, type SwarmState } from "@roslin/state";

/** A step of an isolated clone that has ended. */
export interface StepView {
  number: number;
  endMs: number;
  /** When the next step began, if one has. */
  nextMs: number | null;
  /** What it has changed, for `Observation.editsIn`. */
  spans: Span[];
}

/** Follows one clone's steps, until `signal` aborts. */
export class StepMonitor {
  private readonly reader: StepReader;
  /** The first step that may still change, and the records that had been read at the last take. */
  private taken = { from: 1, count: 0 };

  constructor({ bus }: Session, state: SwarmState, clone: string, signal: AbortSignal) {
    this.reader = new StepReader(cloneOf(state, clone).spec.commands);
    const journal = bus.journal(state.key, clone);
    const read = async () => {
      for await (const record of journal.read(signal)) {
        if (signal.aborted) return;
        this.reader.add(record);
      }
    };
    // A damaged journal has its steps up to the damage, and its log says the rest.
    throughOutages(read, signal).catch(() => {});
  }

  /** The steps that are new or may have changed since the last call. */
  take(): StepView[] {
    const { steps, state } = this.reader;
    const { from, count } = this.taken;
    this.taken = { from: Math.max(1, steps.length - 1), count: state.count };
    return (count === state.count ? [] : steps.slice(from)).flatMap((step) => {
      const { number, endMs } = step;
      const nextMs = steps[number + 1]?.startMs ?? null;
      return endMs === null ? [] : { number, endMs, nextMs, spans: ownChanges(step) };
    });
  }
}
