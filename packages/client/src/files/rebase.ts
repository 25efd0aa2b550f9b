import { existsSync } from "node:fs";
import { listNames } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import type { ResumeChanges } from "@roslin/protocol";
import type { SwarmState } from "@roslin/state";
import { merge } from "@roslin/workspace";
import { PullHistory } from "./pull-history.ts";
import { sendFolder, storeOf } from "./send.ts";

/** Sends an isolated workspace again, so that clones which are retried get what the user has fixed since. */
export async function rebaseFor(
  session: Session,
  state: SwarmState,
  warn: (text: string) => void,
): Promise<ResumeChanges["rebase"]> {
  const { key, name, base, spec, mergeQueue } = state;
  const { mode, hidden, branch, origin } = spec.workspace;
  const history = new PullHistory(session.context.home, key);
  const folder = history.folderOf(spec);
  const onto = mergeQueue.head;
  if (mode !== "isolated" || folder === null || !existsSync(folder) || !base || onto === null) return undefined;
  if (!state.rested)
    return void warn(`${name} is still at work, so the retry does not see what you have changed in ${folder}.`);

  const parent = (branch === undefined && history.of(folder)?.snapshot) || base;
  const onUncommitted = (paths: string) => warn(`The retry starts from HEAD. Commit these if it needs them: ${paths}`);
  const sent = await sendFolder(session, key, { folder, hidden, parent, ...(branch && { onUncommitted }) });
  const { snapshot, dependencies } = sent;
  const commit = sent.repository?.commit ?? null;
  if (snapshot === parent && dependencies.join("\0") === (spec.workspace.dependencies ?? []).join("\0"))
    return undefined;
  const { snapshot: merged, conflicts } = await merge(
    storeOf(session, key),
    { yours: onto, theirs: snapshot, origin: origin ?? onto },
    "user",
  );
  if (conflicts.length > 0) {
    const why = `your changes to ${listNames(conflicts, 5)} conflict with the results of ${name}`;
    return void warn(
      `The retry does not see what you have changed in ${folder}: ${why}. To start from your files, run it afresh.`,
    );
  }
  session.context.progress(`The retry starts from your files as they are now, in ${folder}.`);
  return { onto, base: snapshot, merged, commit, dependencies };
}

/** Call this once the swarm has been resumed. Later pulls then start from the files that were sent. */
export async function noteRebase(
  session: Session,
  { key, spec }: SwarmState,
  { base }: { base: string },
): Promise<void> {
  const history = new PullHistory(session.context.home, key);
  const folder = history.folderOf(spec);
  const isAccepted = (await session.state(key)).base === base;
  if (folder !== null && isAccepted) history.note(folder, { snapshot: base, clone: null });
}
