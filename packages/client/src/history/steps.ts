import { listNames, plural, RoslinError } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import type { JournalRecord } from "@roslin/protocol";
import {
  activeTopLevel,
  cloneOf,
  namesOf,
  type RecordedStep,
  resultOwner,
  StepReader,
  type SwarmState,
} from "@roslin/state";

/** Only an isolated clone's files are saved at each step. */
export function requireSteps({ name, spec }: SwarmState): void {
  if (spec.workspace.mode === "isolated") return;
  const fix = 'Run it with --branch NAME, or with "workspace: {mode: isolated}" in its goal file.';
  throw new RoslinError(
    "bad_input",
    `${name} has a shared workspace, where files are not saved at each step. This needs an isolated one. ${fix}`,
  );
}

/** The clone that was named, or else the one that stands for the swarm. */
export function requireClone(state: SwarmState, clone: string | null): string {
  const name = clone ?? resultOwner(state);
  if (name !== undefined) return name;
  const names = listNames(namesOf(activeTopLevel(state)), 5);
  throw new RoslinError("bad_input", `Name one clone, as ${state.name}/CLONE: ${names}.`);
}

/** A clone's steps so far. `onRecord` is given each record of its journal. */
export async function readSteps(
  { bus }: Session,
  state: SwarmState,
  clone: string,
  onRecord?: (record: JournalRecord) => void,
): Promise<RecordedStep[]> {
  const reader = new StepReader(cloneOf(state, clone).spec.commands);
  for await (const record of bus.journal(state.key, clone).read()) {
    onRecord?.(record);
    reader.add(record);
  }
  return reader.steps;
}

export function stepAt(steps: RecordedStep[], clone: string, at: number): RecordedStep {
  const step = steps[at];
  if (step?.hasFiles) return step;
  if (step) {
    const fix = "To keep those, export a swarm with --workspace.";
    throw new RoslinError("conflict", `${clone} was imported without the files of its step ${at}. ${fix}`);
  }
  const count = steps.length - 1;
  const fix = `Give --at a number from 0, for before the first${count > 0 ? `, to ${count}` : ""}.`;
  throw new RoslinError("bad_input", `${clone} has taken ${plural(count, "step")}. ${fix}`);
}
