import { listNames } from "@roslin/base";
import {
  type Candidate,
  type JournalEvent,
  type Merge,
  type MergeTurn,
  NO_FILES,
  type Outcome,
  type RaceEntry,
  type TaskResult,
  unsuccessful,
} from "@roslin/protocol";
import { trialKey } from "@roslin/state";
import { attemptsLeft, describeCheckFailure } from "../check.ts";
import { type Clone, done, end, hasSmallModel, leaveFor } from "../clone.ts";
import { hasUnseenMessage, readMail } from "../mail.ts";
import { rememberSolution } from "../memories.ts";
import { owedAnswers, waitOrPark } from "../waiting.ts";
import { unsaved, upstreamOf } from "./copy.ts";
import { dropTrial, runTrial } from "./trials.ts";
import { collectWork } from "./work.ts";

const PATHS_SHOWN = 30;

/** Takes the clone's next step through the merge queue. It ends only once a tree with its work has passed and landed. */
export async function mergeIntoSuperior(clone: Clone, outcome: Outcome): Promise<JournalEvent> {
  const first =
    dropTrial(clone) ??
    (await readMail(clone)) ??
    (await leaveQueueForNews(clone)) ??
    (await rejectIfUnfit(clone, outcome));
  if (first) return first;
  const join = () => clone.swarm("joinMergeQueue", { own: ownFiles(clone), result: outcome.result });
  let next: MergeTurn | JournalEvent = await join();
  for (;;) {
    if (next.type === "merge") next = await mergeOnto(clone, next, outcome);
    else if (next.type === "judge") next = (await judge(clone, next.entries)) ?? (await join());
    else if (next.type === "test") next = await test(clone, next.candidate, outcome);
    else if (next.type === "fix") return takeBlame(clone, next.candidate, outcome);
    else if (next.type === "landed") return finish(clone, next, outcome);
    else if (next.type === "wait") return wait(clone);
    else return next;
  }
}

/** Merges other clones' finished work into this clone's copy. */
export async function mergeInbound(clone: Clone): Promise<JournalEvent> {
  const merge = await clone.sandbox("merge", { own: null, others: clone.journal.state.copy.inbound });
  if ("unsaved" in merge) return unsaved(clone, merge);
  const { own, merged, conflicts } = merge;
  if (conflicts.length > 0) return { type: "merged", merge, note: describeConflict(clone, "overtaken", merge) };
  const paths = !hasSmallModel(clone) && (await clone.sandbox("compare", { merged, own, onto: null })).changed;
  return { type: "merged", merge, note: paths ? clone.prompts.render("workspace#received", { paths }) : null };
}

async function judge(clone: Clone, entries: RaceEntry[]): Promise<JournalEvent | null> {
  const setback = await clone.worker("judge", entries);
  return setback && leaveFor(clone, setback);
}

async function mergeOnto(clone: Clone, { onto, isHead }: Extract<MergeTurn, { type: "merge" }>, outcome: Outcome) {
  const { assignment, journal } = clone;
  const { copy } = journal.state;
  const others = [...copy.inbound, ...(await upstreamOf(clone, onto))];
  const merge = await clone.sandbox("merge", { own: ownFiles(clone), others, isSpeculative: !isHead });
  if ("unsaved" in merge) return unsaved(clone, merge);
  const { own, merged, conflicts } = merge;
  if (conflicts.length > 0 && isHead) {
    // With no model, its check may still fix it, as a package manager does a lock file.
    const recheck = clone.model ? undefined : (outcome.result ?? "");
    return done(describeConflict(clone, "conflict", merge), { kind: "conflict", merge, recheck });
  }

  const { tree, isOwn, isOnto, needsSetup } = await clone.sandbox("compare", { merged, own, onto });
  const guard = assignment.superior === null ? assignment.sandbox.workspace.check : undefined;
  const passed = [isOwn && copy.checked === own && assignment.spec.check, isOnto && guard];
  const checks = [assignment.spec.check, guard].flatMap((check) => (check && !passed.includes(check) ? check : []));
  const state = conflicts.length > 0 ? "conflict" : "testing";
  const candidate: Candidate = { own, onto, merged, tree, checks: [...new Set(checks)], needsSetup, state };
  // With nothing to test, the next clone gets a tree that has passed.
  return state === "testing" && checks.length === 0 ? { type: "test" as const, candidate } : offer(clone, candidate);
}

/** Runs the next check of a candidate, or if none is left, reports how it did. */
async function test(clone: Clone, candidate: Candidate, outcome: Outcome): Promise<MergeTurn | JournalEvent> {
  const { trials } = clone.journal.state.copy;
  const open = candidate.checks.find((check) => trials.get(trialKey(candidate.tree, check)) !== null);
  if (open === undefined)
    return offer(clone, { ...candidate, state: "passed", work: await collectWork(clone, candidate, outcome) });
  if (trials.has(trialKey(candidate.tree, open))) return offer(clone, { ...candidate, state: "failed" });
  const isObsolete = async () => {
    const turn = await clone.swarm("joinMergeQueue", { own: candidate.own });
    return turn.type !== "test" || turn.candidate.merged !== candidate.merged;
  };
  return runTrial(clone, open, candidate, isObsolete);
}

/** The tree that failed holds only work that has landed, so the clone's copy becomes that tree. */
async function takeBlame(clone: Clone, { own, merged, tree, checks }: Candidate, outcome: Outcome) {
  const { trials } = clone.journal.state.copy;
  await clone.swarm("leaveMergeQueue", null);
  for (const check of checks) {
    const result = trials.get(trialKey(tree, check));
    if (!result) continue;
    const { reason, explain } = describeCheckFailure(clone, check, result);
    clone.log({ type: "merge", level: "warn", msg: `its changes do not land: once merged, they fail the ${reason}` });
    const text = `${clone.prompts.render("workspace#broken")}\n${await explain(attemptsLeft(clone))}`;
    const merge = { own, merged, conflicts: [], theirs: null };
    return sendBack(clone, outcome, `once merged, it fails the ${reason}`, text, { kind: "merge_failed", merge });
  }
  // A power cut has lost the failure, so the tree is tested again.
  return done(null, { kind: "merge_superseded", outcome });
}

async function finish(clone: Clone, { snapshot, work }: Extract<MergeTurn, { type: "landed" }>, outcome: Outcome) {
  const { assignment, journal } = clone;
  const { conflict } = journal.state.copy;
  clone.log({ type: "merge", msg: `merged its changes${conflict ? ", with the conflicts resolved" : ""}` });
  const { base } = assignment.spec;
  const own = { before: base ?? NO_FILES, after: ownFiles(clone), message: work.message };
  return end(clone, {
    ...outcome,
    snapshot,
    commits: assignment.superior === null ? undefined : [...work.parts, own],
    outputs: work.outputs ?? undefined,
    files: work.files,
    solution: outcome.checked ? await rememberSolution(clone) : undefined,
  });
}

function wait(clone: Clone): Promise<JournalEvent> {
  clone.log({ type: "waiting", msg: "waiting for its turn to merge" });
  return waitOrPark(clone, null);
}

function offer(clone: Clone, candidate: Candidate): Promise<MergeTurn> {
  return clone.swarm("offerMerge", { candidate });
}

function ownFiles({ journal }: Clone) {
  return journal.state.copy.snapshot ?? NO_FILES;
}

async function leaveQueueForNews(clone: Clone): Promise<JournalEvent | null> {
  const text = hasUnseenMessage(clone) ? clone.prompts.render("turns#news") : await owedAnswers(clone);
  if (text !== null) await clone.swarm("leaveMergeQueue", null);
  return text === null ? null : done(text);
}

/** Files that were not saved cannot be merged. Conflict markers, which a check may not notice, must not be. */
async function rejectIfUnfit(clone: Clone, outcome: Outcome): Promise<JournalEvent | null> {
  const { conflict, unsaved: why } = clone.journal.state.copy;
  if (why !== null) {
    await clone.swarm("leaveMergeQueue", null);
    const text = clone.prompts.render("workspace#unsaved", { unsaved: why });
    return sendBack(clone, outcome, `its files cannot be saved: ${why}`, text);
  }
  const paths = conflict ? await clone.sandbox("unresolved", { conflict, untouched: !clone.model }) : [];
  if ("unsaved" in paths || paths.length === 0) return null;
  const reason = clone.model ? "it left a conflict unresolved" : "it has no model to resolve a conflict";
  const text = clone.prompts.render("workspace#unresolved", { paths: listNames(paths, PATHS_SHOWN) });
  return sendBack(clone, outcome, reason, text);
}

/** Sends the model back to work, which uses up an attempt as a failed check does. */
function sendBack(
  clone: Clone,
  { result }: Outcome,
  reason: string,
  text: string,
  how: TaskResult = { kind: "rejected" },
) {
  const isLast = !clone.model || attemptsLeft(clone) <= 0;
  return isLast ? end(clone, { ...unsuccessful("failed", reason), result }) : done(text, how);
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
