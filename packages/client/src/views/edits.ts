import { lstatSync } from "node:fs";
import { join } from "node:path";
import { hasCode, type Redactor } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import { type Activity, cloneOf, type SwarmState } from "@roslin/state";
import { realPathOf } from "@roslin/system";
import { type Edit, editsBy, editsIn, netChange } from "@roslin/workspace";
import { changedInPlace } from "../files/changed.ts";
import { changesOf } from "../files/diff.ts";
import { latestSnapshotOf } from "../files/results.ts";
import { storeOf } from "../files/send.ts";

/** A file's time comes from a coarser clock than a log line's. */
const SLACK_MS = 20;

export interface Edits {
  /** In a shared workspace nothing says who wrote a file, so it is put down to whoever had a command running. */
  isExact: boolean;
  files: Edit[];
}

interface Observed {
  state: SwarmState;
  activity: Activity;
  redactor: Redactor;
}

/** The files that one clone has changed, or with null the swarm. */
export async function editsOf(session: Session, observed: Observed, clone: string | null): Promise<Edits> {
  const { state, redactor } = observed;
  const mask = (text: string) => redactor.text(text);
  if (clone !== null && state.spec.workspace.mode === "isolated") {
    const snapshot = cloneOf(state, clone).epoch > 0 && (await latestSnapshotOf(session, state, clone));
    return { isExact: true, files: snapshot ? await editsBy(storeOf(session, state.key), clone, snapshot, mask) : [] };
  }
  const paths = await pathsChangedBy(session, observed, clone);
  const changes = await changesOf(session, state, null).catch((error) =>
    hasCode(error, "unavailable") ? Promise.reject(error) : null,
  );
  if (!changes)
    return {
      isExact: false,
      files: [...(paths ?? [])].sort().map((path) => ({ path, how: "changed", patch: null, omitted: null })),
    };
  const { store, spans } = changes;
  const files = spans.length === 0 ? [] : await editsIn(store, await netChange(store, spans), mask, paths);
  return { isExact: paths === null, files };
}

/** The files that one clone of a shared workspace seems to have changed. Null stands for all that the swarm has. */
export async function pathsChangedBy(
  session: Session,
  { state, activity }: Omit<Observed, "redactor">,
  clone: string | null,
) {
  if (clone === null || state.clones.size === 1) return null;
  const folder = state.spec.workspace.path ?? "/workspace";
  const roots = ["/workspace", folder, realPathOf(folder), "."].map((root) => `${root}/`);
  const paths = new Set<string>();
  for await (const { state: how, path } of session.bus.log(state.name, clone).read()) {
    if (how === "written" && typeof path === "string")
      paths.add(path.slice(roots.find((root) => path.startsWith(root))?.length));
  }
  const { command: spans } = activity.laneOf(clone).spans;
  for (const path of changedInPlace(session.context.home, state) ?? []) {
    const atMs = lstatSync(join(folder, path), { throwIfNoEntry: false })?.ctimeMs ?? 0;
    if (spans.some(([fromMs, toMs]) => atMs >= fromMs - SLACK_MS && atMs <= (toMs ?? Infinity) + SLACK_MS))
      paths.add(path);
  }
  return paths;
}
