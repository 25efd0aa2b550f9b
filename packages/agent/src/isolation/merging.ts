import { listNames } from "@roslin/base";
import { type JournalEvent, type Merge, type Outcome, unsuccessful } from "@roslin/protocol";
import { type Clone, done, end } from "../clone.ts";
import { hasUnseenMessage, readMail } from "../mail.ts";
import { owedAnswers, waitOrPark } from "../waiting.ts";
import { unsaved, upstreamOf } from "./copy.ts";

const PATHS_SHOWN = 30;

/** Waits for the clone's turn in the merge queue, merges its files into its superior's, and only then ends it. */
export async function mergeIntoSuperior(clone: Clone, outcome: Outcome): Promise<JournalEvent> {
  const { copy } = clone.journal.state;
  const first =
    (await readMail(clone)) ?? (await leaveQueueForNews(clone)) ?? (await rejectIfUnresolved(clone, outcome));
  if (first) return first;
  const turn = await clone.swarm("joinMergeQueue", null);
  if (!turn) {
    clone.log({ type: "waiting", msg: "waiting for its turn to merge" });
    return waitOrPark(clone, null);
  }

  const merge = await clone.sandbox("merge", { others: [...copy.inbound, ...(await upstreamOf(clone, turn.head))] });
  if ("unsaved" in merge) {
    await clone.swarm("leaveMergeQueue", null);
    return sendBack(
      clone,
      outcome,
      `its files cannot be saved: ${merge.unsaved}`,
      clone.prompts.render("workspace#unsaved", merge),
    );
  }
  if (merge.conflicts.length > 0) {
    // With no model, its check may still fix it, as a package manager does a lock file.
    const recheck = clone.model ? undefined : (outcome.result ?? "");
    return done(describeConflict(clone, "conflict", merge), { kind: "conflict", merge, recheck });
  }
  if (!(await clone.swarm("land", { onto: turn.head, snapshot: merge.merged })))
    return done(null, { kind: "merge_superseded", outcome });
  clone.log({ type: "merge", msg: `merged its changes${copy.conflict ? ", with the conflicts resolved" : ""}` });
  return end(clone, { ...outcome, snapshot: merge.merged });
}

/** Merges other clones' finished work into this clone's copy. */
export async function mergeInbound(clone: Clone): Promise<JournalEvent> {
  const merge = await clone.sandbox("merge", { others: clone.journal.state.copy.inbound });
  if ("unsaved" in merge) return unsaved(clone, merge);
  return {
    type: "merged",
    merge,
    note: merge.conflicts.length > 0 ? describeConflict(clone, "overtaken", merge) : null,
  };
}

async function leaveQueueForNews(clone: Clone): Promise<JournalEvent | null> {
  const text = hasUnseenMessage(clone) ? clone.prompts.render("turns#news") : await owedAnswers(clone);
  if (text !== null) await clone.swarm("leaveMergeQueue", null);
  return text === null ? null : done(text);
}

/** A check may not notice conflict markers, and they must not reach the user as a success. */
async function rejectIfUnresolved(clone: Clone, outcome: Outcome): Promise<JournalEvent | null> {
  const { conflict } = clone.journal.state.copy;
  const paths = conflict ? await clone.sandbox("unresolved", { conflict, untouched: !clone.model }) : [];
  if ("unsaved" in paths || paths.length === 0) return null;
  const reason = clone.model ? "it left a conflict unresolved" : "it has no model to resolve a conflict";
  return sendBack(
    clone,
    outcome,
    reason,
    clone.prompts.render("workspace#unresolved", { paths: listNames(paths, PATHS_SHOWN) }),
  );
}

/** Sends the model back to work, which uses up an attempt as a failed check does. */
function sendBack(clone: Clone, { result }: Outcome, reason: string, text: string): JournalEvent {
  const isLast = !clone.model || clone.journal.state.failedChecks + 1 >= clone.assignment.limits.attempts;
  return isLast ? end(clone, { ...unsuccessful("failed", reason), result }) : done(text, { kind: "rejected" });
}

function describeConflict(clone: Clone, section: string, { conflicts, theirs }: Merge): string {
  const paths = listNames(conflicts, PATHS_SHOWN);
  clone.log({
    type: "merge",
    level: "warn",
    msg: `a conflict in ${paths}`,
    fields: { conflicts: conflicts.slice(0, 100) },
  });
  return clone.prompts.render(`workspace#${section}`, { paths, theirs });
}
