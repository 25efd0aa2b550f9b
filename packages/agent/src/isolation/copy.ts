import { isHosted, type JournalEvent, NO_FILES, type Snapshot, type Unsaved } from "@roslin/protocol";
import type { Clone } from "../clone.ts";
import { readMail } from "../mail.ts";

export function isIsolated({ brief }: Clone): boolean {
  return brief.sandbox.workspace.mode === "isolated";
}

/** Has the runner find the clone's copy, or make one from its last checkpoint. With `afresh`, it makes one in any case. */
export async function arrive(clone: Clone, afresh = false): Promise<JournalEvent> {
  const { brief, journal } = clone;
  const { copy: own, intent, question, round } = journal.state;
  // The answer to an open question has to be taken before a new copy's setup comes in between.
  const answer = question?.answer === null && (await readMail(clone));
  if (answer) return answer;

  // With no model to resolve it, another try on top of a conflict could only fail again.
  const startsOver = round < brief.round && own.conflict !== null && !clone.model;
  const snapshot = (startsOver ? null : own.snapshot) ?? brief.spec.base ?? brief.head ?? NO_FILES;
  const wanted = afresh || startsOver ? null : own.id;
  const { copy } = await clone.sandbox("arrive", { copy: wanted, snapshot, intent: intent?.id ?? null });
  const hasMoved = copy !== own.id && round > 0;
  if (hasMoved) clone.log({ type: "notice", msg: "it goes on in a new copy of its files, from their last checkpoint" });
  const setup = brief.spec.setup.length > 0;
  const note = hasMoved && clone.model ? clone.voice.say("workspace#moved", { setup }) : null;
  return { type: "arrived", copy, snapshot, setup, note };
}

/** Saves what has to be safe before `next` is recorded: the files that an effect has changed, or a swarm's results. */
export async function saveBefore(clone: Clone, next: JournalEvent): Promise<void> {
  const { intent, copy } = clone.journal.state;
  if (isIsolated(clone)) {
    if (intent !== null && copy.isCurrent && ["ran", "done"].includes(next.type)) await checkpoint(clone);
  } else if (next.type === "left" && isHosted(clone.brief.sandbox.workspace)) {
    const result = await clone.sandbox("checkpoint", {});
    if ("unsaved" in result)
      clone.log({ type: "notice", level: "warn", msg: `the files cannot be sent back: ${result.unsaved}` });
  }
}

/** The latest snapshot that could be taken. */
export async function checkpoint(clone: Clone): Promise<Snapshot> {
  const { journal } = clone;
  const { copy } = journal.state;
  const result = await clone.sandbox("checkpoint", {});
  if ("snapshot" in result) {
    if (result.snapshot !== copy.snapshot || copy.unsaved) await journal.append({ type: "saved", ...result });
  } else if (result.unsaved !== copy.unsaved) {
    await journal.append(unsaved(clone, result));
  }
  return copy.snapshot ?? NO_FILES;
}

export function unsaved(clone: Clone, why: Unsaved): JournalEvent {
  clone.log({ type: "notice", level: "warn", msg: `its files cannot be saved: ${why.unsaved}` });
  return { type: "unsaved", why: why.unsaved, note: clone.voice.say("workspace#unsaved", why) };
}

/** What a clone's work has to be merged with: its siblings' merges, and what its superior has done since. */
export async function upstreamOf(clone: Clone, head: Snapshot | null): Promise<Snapshot[]> {
  const { superior } = clone.brief;
  const superiors = superior === null ? null : (await clone.journalOf(superior, Infinity)).copy.snapshot;
  return [superiors, head].filter((snapshot) => snapshot !== null);
}
