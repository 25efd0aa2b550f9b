import { randomUUID } from "node:crypto";
import { hasCode, RoslinError } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import { readLimits } from "@roslin/goal-file";
import {
  type CloneProgress,
  type CloneSpec,
  type Commit,
  type JournalRecord,
  type LedgerEvent,
  type LedgerRecord,
  type Limits,
  NO_FILES,
  NOTHING_SPENT,
  type SwarmSpec,
  type Target,
  toName,
} from "@roslin/protocol";
import {
  applyToJournal,
  applyToLedger,
  type CloneState,
  cloneOf,
  emptyJournal,
  isAlone,
  type JournalState,
  levelsBelow,
  lineage,
  type SwarmState,
  toolSource,
} from "@roslin/state";
import { keyFor } from "@roslin/system";
import type { ForkOptions } from "../api/history.ts";
import { progressAlone, specAlone } from "../export/alone.ts";
import { branchNameFor } from "../files/branch-names.ts";
import { PullHistory } from "../files/pull-history.ts";
import { landedWork, resultQueues } from "../files/results.ts";
import { storeOf } from "../files/send.ts";
import { asTexts } from "../goals/overrides.ts";
import { collect, foldLedger } from "../ledger.ts";
import { removeSwarm } from "../lifecycle.ts";
import { resumeSwarm } from "../run/resume.ts";
import type { Run } from "../run/run.ts";
import type { SharedSession } from "../shared-session.ts";
import { claim, discard } from "../storage/sweep.ts";
import { copyFrom, staysLocal } from "./derived.ts";
import { readSteps, requireClone, requireSteps, stepAt } from "./steps.ts";

/** The limits that a clone shares with all those below it. */
const SHARED_LIMITS = ["tokens", "usd", "timeMs", "clones", "parallel"];

/** A clone as one of its steps left it. */
interface ForkPoint {
  ledger: LedgerRecord[];
  original: SwarmState;
  clone: CloneState;
  step: number;
  records: JournalRecord[];
  journal: JournalState;
}

/** Starts a new swarm whose only clone goes on from just after a step of the target. If it cannot start, it is removed. */
export function forkSwarm(shared: SharedSession, target: Target, options: ForkOptions, caller?: string): Promise<Run> {
  const { model, baseUrl, effort, limits, debug, detach, notify } = options;
  return shared.use(async (session) => {
    session.requireWriter();
    if (options.tell?.trim() === "") throw new RoslinError("bad_input", "There is nothing to tell: the text is empty.");
    const swarm = await storeFork(session, await findPoint(session, target, options.at), options);
    const changes = { model, baseUrl, effort, limits, debug, detach, notify };
    return resumeSwarm(shared, { swarm }, changes, caller).catch(async (error) => {
      await removeSwarm(session, swarm, true).catch(() => {});
      throw error;
    });
  });
}

async function findPoint(session: Session, target: Target, at: number): Promise<ForkPoint> {
  const { key, clone: named } = await session.call("find", target);
  const before = await session.state(key);
  requireSteps(before);
  const name = requireClone(before, named);
  const all: JournalRecord[] = [];
  const step = stepAt(await readSteps(session, before, name, (record) => all.push(record)), name, at);
  const records = all.slice(0, step.records);
  const journal = emptyJournal();
  for (const record of records) applyToJournal(journal, record);
  if (journal.round === 0) throw new RoslinError("conflict", `${name} has not begun, so there is nothing to fork.`);
  if (step.endMs === null)
    throw new RoslinError("conflict", `Step ${at} of ${name} has not ended. Fork it at step ${at - 1}.`);
  if (journal.tasks.some(({ type }) => type === "plan") && (journal.suspended ?? journal).intent && at > 0)
    throw new RoslinError(
      "conflict",
      `Step ${at} ended ${name}, so nothing follows it. To try it again, fork it at step ${at - 1}.`,
    );
  // It is read after the journal, so that it has all the mail which that has read.
  const ledger = await collect(session.bus.ledger(key).read());
  const original = foldLedger(ledger);
  return { ledger, original, clone: cloneOf(original, name), step: at, records, journal };
}

/** As in an import, the ledger is stored last, so there is a whole swarm or none. Returns its name. */
async function storeFork(session: Session, point: ForkPoint, { name, tell, limits }: ForkOptions): Promise<string> {
  const { original, clone, records } = point;
  const { home } = session.context;
  const id = randomUUID();
  const key = keyFor(id);
  const { rebases, commits } = await earlierWork(session, point);
  const spec = specOf(point, readLimits(asTexts(limits)));
  const events: LedgerEvent[] = [
    { type: "created", key, name: "", spec, swarmHost: null },
    ...rebases,
    { type: "base_checked", failure: null },
    { type: "imported", local: staysLocal(session, original), standing: progressOf(point), secrets: original.secrets },
  ];
  if (tell)
    events.push({ type: "posted", id, to: [clone.spec.name], mail: { type: "message", from: null, text: tell } });
  const atMs = Date.now();
  const journal: JournalRecord[] = [...records, { type: "forked", commits, atMs }];
  await claim(session, key);
  let isOffered = false;
  try {
    await copyFrom(session, original, key, [...events, ...journal]);
    await session.bus.journal(key, clone.spec.name).append(journal);
    const folder = new PullHistory(home, original.key).folderOf(original.spec);
    const snapshot = rebases.at(-1)?.base ?? spec.workspace.origin ?? NO_FILES;
    if (folder !== null) new PullHistory(home, key).note(folder, { snapshot, clone: null });
    isOffered = true;
    return (await session.call("adopt", { id, name, records: events.map((event) => ({ ...event, atMs })) })).swarm;
  } catch (error) {
    // With no answer, the swarm may exist after all.
    if (!isOffered || hasCode(error, "conflict") || hasCode(error, "bad_input")) await discard(session, key);
    throw error;
  }
}

/** The fork is offered the same tools as the original, or its requests would not begin with the same bytes. */
function specOf(point: ForkPoint, given: Partial<Limits>): SwarmSpec {
  const { original, clone, step } = point;
  const { spec } = original;
  const { branch, check } = spec.workspace;
  return {
    ...spec,
    name: toName(`fork-${spec.name}`, "fork"),
    model: clone.spec.model ?? spec.model,
    limits: { ...original.limits, depth: levelsBelow(original, toolSource(original, clone)) },
    clones: [{ ...specAlone(clone), ...workAsItWas(point), limits: ownLimits(point, given), model: null }],
    groups: undefined,
    sample: undefined,
    workspace: {
      ...spec.workspace,
      branch: branch && `${branchNameFor(branch, clone.spec)}-fork`,
      // A child's work may be half of a job.
      check: clone.parent === null ? check : undefined,
    },
    fork: { swarm: original.name, clone: clone.spec.name, step, wasAlone: isAlone(original, clone) },
  };
}

/** The limits that the clone and those above it had set, except any that the user now gives. Of a budget, the least holds. */
function ownLimits({ original, clone }: ForkPoint, given: Partial<Limits>): Partial<Limits> {
  const limits: Record<string, number | null> = {};
  for (const owner of lineage(original, clone).reverse())
    for (const [key, value] of Object.entries(owner.limits)) {
      const isLooser = SHARED_LIMITS.includes(key) && (value ?? Infinity) > (limits[key] ?? Infinity);
      if (key !== "depth" && !(key in given) && !isLooser) limits[key] = value;
    }
  return limits;
}

/** The user may have changed the goal since. Their restrictions are the latest ones, and the work is the one it was doing. */
function workAsItWas({ ledger, clone, journal }: ForkPoint): Partial<CloneSpec> {
  if (clone.revision === journal.revision) return {};
  let [swarm, spec]: [SwarmState | null, CloneSpec] = [null, clone.spec];
  for (const record of structuredClone(ledger)) {
    swarm = applyToLedger(swarm, record);
    const then = swarm.clones.get(clone.spec.name);
    if (then?.revision === journal.revision) spec = then.spec;
  }
  const { goals, commands, check, result } = spec;
  return { goals, commands, check, result };
}

/** A fork goes on with the goal file's `commands` if any are left. Otherwise it begins a round, which closes its open calls. */
function progressOf({ clone, journal }: ForkPoint): CloneProgress {
  const { round, revision, epoch, cursor, steps, tasks, children } = journal;
  const isInPlan = tasks.some((task) => task.type === "plan" || (task.type === "finish" && task.by === "plan"));
  const progress: CloneProgress = {
    round: isInPlan ? round : round + 1,
    reopening: null,
    revision,
    resumes: clone.resumes,
    begun: round,
    epoch,
    mail: clone.mail.slice(0, cursor),
    cursor,
    heard: cursor,
    question: null,
    steps,
    stepsForgiven: steps,
    spent: NOTHING_SPENT,
    outcome: null,
  };
  return progressAlone(
    progress,
    [...children].flatMap(([name, report]) => (report === null ? name : [])),
  );
}

/** What the clone's files hold from before it: the user's newer files, and other clones' work, which keeps its commits. */
async function earlierWork(session: Session, { ledger, original, journal }: ForkPoint) {
  const held = await storeOf(session, original.key).ancestorsOf(journal.copy.snapshot ?? NO_FILES, []);
  const rebases = ledger.flatMap((record) =>
    record.type === "rebased" && held.has(record.base) ? { ...record, merged: record.base } : [],
  );
  const commits = landedWork(resultQueues(original))
    .filter(({ before, after }) => before !== after && held.has(after))
    .flatMap(({ before, after, message, parts }): Commit[] => [...parts, { before, after, message }]);
  return { rebases, commits };
}
