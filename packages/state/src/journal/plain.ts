import { LoopDetector } from "./loop-detector.ts";
import type { JournalState } from "./state.ts";

/** `T` with only what survives JSON. A map or a set that is added to the state has to be converted below to compile. */
type Plain<T> = {
  [Key in keyof T]: T[Key] extends Map<infer Name, infer Value>
    ? [Name, Value][]
    : T[Key] extends Set<infer Member>
      ? Member[]
      : T[Key];
};

export type PlainJournalState = Omit<Plain<JournalState>, "copy" | "loops"> & {
  copy: Plain<JournalState["copy"]>;
  loops: ReturnType<LoopDetector["toPlain"]>;
};

/** The state as data that can be written as JSON. It shares its parts with `state`. */
export function toPlainJournal(state: JournalState): PlainJournalState {
  return {
    ...state,
    guides: [...state.guides],
    low: [...state.low],
    written: [...state.written],
    toolStates: [...state.toolStates],
    children: [...state.children],
    copy: { ...state.copy, trials: [...state.copy.trials] },
    loops: state.loops.toPlain(),
  };
}

export function fromPlainJournal(plain: PlainJournalState): JournalState {
  return {
    ...plain,
    guides: new Map(plain.guides),
    low: new Set(plain.low),
    written: new Set(plain.written),
    toolStates: new Map(plain.toolStates),
    children: new Map(plain.children),
    copy: { ...plain.copy, trials: new Map(plain.copy.trials) },
    loops: LoopDetector.fromPlain(plain.loops),
  };
}
