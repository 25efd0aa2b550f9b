import { listNames } from "@roslin/base";
import {
  isHosted,
  type JournalEvent,
  NO_FILES,
  type Outcome,
  type Snapshot,
  type Unsaved,
  unsuccessful,
} from "@roslin/protocol";
import { type Clone, end, warn } from "../clone.ts";
import { readMail } from "../mail.ts";

export function isIsolated({ assignment }: Clone): boolean {
  return assignment.sandbox.workspace.mode === "isolated";
}

/** Has the runner open the clone's copy, or make one from its last checkpoint. With `afresh`, it always makes one. */
export async function openCopy(clone: Clone, afresh = false): Promise<JournalEvent> {
  const { assignment, journal } = clone;
  const { copy: own, question, round, isForked } = journal.state;
  // The answer to an open question has to be read before a new copy's setup suspends the task that asked it.
  const answer = question?.answer === null && (await readMail(clone));
  if (answer) return answer;

  // With no model to resolve it, another try on top of a conflict could only fail again.
  const startsOver = round < assignment.round && own.conflict !== null && !clone.model;
  const snapshot = (startsOver ? null : own.snapshot) ?? assignment.spec.base ?? assignment.head ?? NO_FILES;
  const wanted = afresh || startsOver ? null : own.id;
  const { copy } = await clone.sandbox("openCopy", {
    copy: wanted,
    isBehind: !afresh && journal.state.unrecorded.length > 0,
    snapshot,
    intents: openIntents(clone),
  });
  const hasMoved = copy !== own.id && round > 0;
  if (hasMoved) clone.log({ type: "notice", msg: "it goes on in a new copy of its files, from their last checkpoint" });
  const setup = assignment.spec.setup.length > 0;
  const note =
    hasMoved && clone.model ? clone.prompts.render(`workspace#${isForked ? "forked" : "moved"}`, { setup }) : null;
  return { type: "copy_opened", copy, snapshot, setup, note };
}

/** An imported clone with a shared workspace has a new sandbox, which must be told which effects were lost. */
export async function replaceSandbox(clone: Clone): Promise<JournalEvent> {
  const answer = clone.journal.state.question?.answer === null && (await readMail(clone));
  if (answer) return answer;
  await clone.sandbox("markLost", { intents: openIntents(clone) });
  const setup = clone.assignment.spec.setup.length > 0;
  return {
    type: "sandbox_replaced",
    setup,
    note: clone.model && clone.prompts.render("workspace#imported", { setup }),
  };
}

function openIntents({ journal: { state } }: Clone): string[] {
  return [state.intent, state.suspended?.intent, ...state.unrecorded].flatMap((open) => open?.id ?? []);
}

/** Saves the files that `next` depends on, before it is recorded. Returns the event to record, which may differ. */
export async function saveFilesFor(clone: Clone, next: JournalEvent): Promise<JournalEvent> {
  const { sandbox, spec } = clone.assignment;
  if (next.type === "left" && (isHosted(sandbox.workspace) || (spec.agent && !isIsolated(clone)))) {
    const result = await clone.sandbox("checkpoint", {});
    if ("unsaved" in result) {
      const reason = `the files cannot be sent back: ${result.unsaved}`;
      const { departure } = next;
      if (departure.type === "ended" && departure.outcome.status === "succeeded")
        return end(clone, { ...unsuccessful("failed", reason), result: departure.outcome.result });
      warn(clone, reason);
    }
  }
  // What a chat's turn has changed can then be undone by itself.
  if (next.type === "done" && next.kind === "turn_ended") await clone.sandbox("checkpoint", {});
  if (!clone.journal.state.copy.isCurrent) return next;
  const ending = next.type === "left" && next.departure.type === "ended" ? next.departure.outcome : null;
  const hasFailed = ending?.status === "failed" && !ending.snapshot;
  const endsEffect = clone.journal.state.intent !== null && (next.type === "ran" || next.type === "done");
  const endsJob = next.type === "read" && next.notes.some(({ kind }) => kind === "job");
  const endsWork = next.type === "done" && next.kind === "accepted";
  if (!hasFailed && !endsEffect && !endsJob && !endsWork) return next;
  const snapshot = await checkpoint(clone);
  return ending ? end(clone, withFiles(clone, ending, snapshot)) : next;
}

/** A failure names the clone's files, so that its superior can look at them. */
function withFiles({ assignment, journal }: Clone, outcome: Outcome, snapshot: Snapshot): Outcome {
  const { conflict } = journal.state.copy;
  if (!conflict?.own) return { ...outcome, snapshot };
  const where = `roslin pull ${assignment.swarm}/${assignment.clone} --to FOLDER`;
  const reason = `${outcome.reason}. Its changes to ${listNames(conflict.paths, 5)} conflict with others', and are kept apart: ${where}`;
  return { ...outcome, reason, snapshot: conflict.own };
}

/** Takes a snapshot of the copy. If that fails, it records why and returns the last good one. */
export async function checkpoint(clone: Clone): Promise<Snapshot> {
  const { journal } = clone;
  const { copy } = journal.state;
  const result = await clone.sandbox("checkpoint", {});
  if ("snapshot" in result) {
    const { snapshot, restored = [] } = result;
    const paths = listNames(restored, 10);
    if (paths) warn(clone, `its changes to protected files are taken back: ${paths}`);
    const note = paths ? clone.prompts.render("workspace#restored", { paths }) : undefined;
    if (snapshot !== copy.snapshot || copy.unsaved || note) journal.append({ type: "saved", snapshot, note });
  } else if (result.unsaved !== copy.unsaved) {
    journal.append(unsaved(clone, result));
  }
  return copy.snapshot ?? NO_FILES;
}

export function unsaved(clone: Clone, why: Unsaved): JournalEvent {
  warn(clone, `its files cannot be saved: ${why.unsaved}`);
  return { type: "unsaved", why: why.unsaved, note: clone.prompts.render("workspace#unsaved", why) };
}

/** What a clone's work has to be merged with: its siblings' merges, and what its superior has done since. */
export async function upstreamOf(clone: Clone, head: Snapshot | null): Promise<Snapshot[]> {
  const { superior } = clone.assignment;
  const superiors = superior === null ? null : (await clone.journalOf(superior, Infinity)).copy.snapshot;
  return [superiors, head].filter((snapshot) => snapshot !== null);
}
