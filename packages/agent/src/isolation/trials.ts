import { type Candidate, type CommandResult, type JournalEvent, NO_FILES, unsuccessful } from "@roslin/protocol";
import { trialKey } from "@roslin/state";
import { checkOptions, describeCheckFailure } from "../check.ts";
import { type Clone, done, end, intend } from "../clone.ts";
import { logResult, maxChars, succeeded } from "../commands.ts";
import { watchMailDuring } from "../interruptions.ts";

// A trial runs a check on another tree than the clone's own. The runner puts that tree in the clone's copy, and takes
// it out again before it answers, so no checkpoint or model ever sees it.

/** Runs one check of a candidate. It stops early if the candidate turns out to be obsolete. */
export async function runTrial(
  clone: Clone,
  check: string,
  { merged, tree, needsSetup }: Candidate,
  isObsolete: () => Promise<boolean>,
): Promise<JournalEvent> {
  const { id } = intend(clone, check, null);
  clone.log({ type: "merge", msg: `testing the merged tree: ${check}` });
  let isCancelled = false;
  const interrupt = async () => {
    isCancelled = await isObsolete();
    if (isCancelled) await clone.sandbox("interrupt", { id, kill: true });
  };
  const watch = {
    cursor: clone.journal.state.cursor,
    matters: ({ type }: { type: string }) => type === "turn",
    interrupt,
  };
  const setup = needsSetup ? clone.journal.state.completedSetup : [];
  const result = await watchMailDuring(clone, watch, runOn(clone, id, merged, check, setup));
  if (isCancelled && !succeeded(result)) return { type: "abandoned" };
  return { type: "tested", key: trialKey(tree, check), failure: succeeded(result) ? null : result };
}

/** Tries the workspace's check before any clone works. If the base fails it, so would every merge. */
export async function checkBase(clone: Clone): Promise<JournalEvent> {
  const { assignment, journal } = clone;
  const dropped = dropTrial(clone);
  if (dropped) return dropped;
  const check = assignment.sandbox.workspace.check ?? "";
  const { id } = intend(clone, check, null);
  clone.log({ type: "notice", msg: `trying the workspace's check before any work: ${check}` });
  const base = (assignment.round === 1 ? journal.state.copy.snapshot : assignment.head) ?? NO_FILES;
  const result = await runOn(clone, id, base, check, []);
  if (!succeeded(result)) logResult(clone, result, Number(id));
  const failure = succeeded(result) ? null : describeCheckFailure(clone, check, result).reason;
  await clone.swarm("baseChecked", { failure });
  return failure === null
    ? done(null)
    : end(clone, unsuccessful("failed", `before any work, the workspace fails its ${failure}`));
}

/** Forgets a trial that an earlier incarnation began, and the runner has ended. It may have been of another tree. */
export function dropTrial({ journal }: Clone): JournalEvent | null {
  return journal.state.intent && { type: "abandoned" };
}

/** A setup that fails when it is run again is not the clone's fault, so only the check decides. */
function runOn(clone: Clone, id: string, snapshot: string, check: string, setup: string[]): Promise<CommandResult> {
  const options = checkOptions(clone);
  const command = setup.length > 0 ? `(\n${setup.join("\n")}\n)\n${check}` : check;
  const waitMs = options.waitMs + (setup.length > 0 ? clone.assignment.limits.commandTimeMs : 0);
  return clone.sandbox("run", { ...options, waitMs, id, command, maxChars: maxChars(clone), snapshot });
}
