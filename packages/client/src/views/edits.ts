import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Redactor } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import { type Activity, cloneOf, type SwarmState } from "@roslin/state";
import { type Edit, editsBy } from "@roslin/workspace";
import { changedInPlace } from "../files/changed.ts";
import { filesOf } from "../files/pull.ts";
import { storeOf } from "../files/send.ts";

/** A file's time comes from a coarser clock than a log line's. */
const SLACK_MS = 20;

export interface Edits {
  /** In a shared workspace nothing says who wrote a file, so it is put down to whoever had a command running. */
  isExact: boolean;
  files: Edit[];
}

/** The files that one clone has changed. */
export async function editsOf(
  session: Session,
  { state, activity, redactor }: { state: SwarmState; activity: Activity; redactor: Redactor },
  clone: string,
): Promise<Edits> {
  const { mode, path: folder } = state.spec.workspace;
  if (mode === "isolated") {
    const snapshot = cloneOf(state, clone).epoch > 0 && (await filesOf(session, state, clone));
    return {
      isExact: true,
      files: snapshot ? await editsBy(storeOf(session, state.key), clone, snapshot, (text) => redactor.text(text)) : [],
    };
  }

  const paths = new Set<string>();
  for await (const { state: how, path } of session.bus.log(state.name, clone).read()) {
    if (how === "written" && typeof path === "string") paths.add(path.replace(/^(\/workspace\/|\.\/)/, ""));
  }

  const { command: spans } = activity.laneOf(clone).spans;
  for (const path of changedInPlace(session.context.home, state) ?? []) {
    const atMs = lstatSync(join(folder ?? "", path), { throwIfNoEntry: false })?.ctimeMs ?? 0;
    if (spans.some(([fromMs, toMs]) => atMs >= fromMs - SLACK_MS && atMs <= (toMs ?? Infinity) + SLACK_MS))
      paths.add(path);
  }
  return {
    isExact: false,
    files: [...paths].sort().map((path) => ({ path, how: "changed", patch: null, omitted: null })),
  };
}
