import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Memo, plural, RoslinError } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import { readLimits } from "@roslin/goal-file";
import { isBranchPerClone, NO_FILES, type Snapshot, type Span, type Target, textOf } from "@roslin/protocol";
import { cloneOf, type RecordedStep, type SwarmState } from "@roslin/state";
import { diffExcerpt, diffStat, Store, unresolved } from "@roslin/workspace";
import type { Bisected, BisectOptions } from "../api/history.ts";
import { reasoningOf } from "../atif/steps.ts";
import { landedWork } from "../files/results.ts";
import { storeOf } from "../files/send.ts";
import { asTexts } from "../goals/overrides.ts";
import { collect, foldLedger } from "../ledger.ts";
import { Secrets } from "../secrets.ts";
import { withScratch } from "../storage/scratch.ts";
import { staysLocal } from "./derived.ts";
import { Probes } from "./probes.ts";
import { type Finding, Search } from "./search.ts";
import { readSteps, requireClone, requireSteps } from "./steps.ts";
import { type Change, Suspects } from "./suspects.ts";

/** More sandboxes than this mostly run checks whose results are not needed. */
const USUAL_WIDTH = 8;
const LIMITS = ["parallel", "checkTimeMs", "commandTimeMs"];
const MAX_DIFF_BYTES = 100_000;

type Work = Span & { clone: string | null };

/** Finds the step that broke a check, among all that has landed in a swarm, or among one clone's steps. */
export async function bisect(session: Session, target: Target, options: BisectOptions): Promise<Bisected> {
  const { bus, context } = session;
  const check = String(options.check ?? "").trim();
  if (check === "") throw new RoslinError("bad_input", "Give the command that now fails, as --check CMD.");
  const limits = readLimits(asTexts(options.limits));
  if (Object.keys(limits).some((key) => !LIMITS.includes(key)))
    throw new RoslinError("bad_input", "The only limits of bisect are parallel, check_time and command_time.");
  const { key, clone } = await session.call("find", target);
  const ledger = await collect(bus.ledger(key).read());
  const state = foldLedger(ledger);
  requireSteps(state);
  session.requireWriter();

  const journals = new Memo<RecordedStep[]>();
  const stepsOf = (name: string) => journals.get(name, () => readSteps(session, state, name));
  const original = storeOf(session, key);
  const work = await workToSearch(state, clone, original, stepsOf);
  const [base, end] = [work[0]?.before ?? NO_FILES, work.at(-1)?.after ?? NO_FILES];
  for (const snapshot of [base, end]) await original.fetch(snapshot);

  const parallel = limits.parallel ?? Math.min(USUAL_WIDTH, state.limits.parallel, await roomFor(session, state));
  const template = cloneOf(state, work.findLast((each) => each.clone !== null)?.clone ?? "");
  const probes = new Probes(session, {
    original: state,
    template,
    approve: options.approve === "never" ? [] : template.spec.approve,
    check,
    limits: { ...limits, parallel },
    signal: options.signal,
  });
  await probes.claim();
  return withScratch(context.home, join(context.home.storeOf(probes.key), "bisect-"), async (folder) => {
    const store = new Store(folder, context.env, null, { borrowed: original.objects });
    const [baseTree = ""] = await store.treesOf(base);
    await probes.open(new Store(folder, context.env, bus.blobs.of(probes.key)), baseTree);
    const search = new Search<Change>(async (trees) => {
      const results = await probes.run(trees);
      context.progress(`Searching. The check has run ${plural(search.checks, "time")}.`);
      return results;
    }, parallel);
    const landings = ledger.flatMap<{ clone: string | null; snapshot: Snapshot }>((record) =>
      record.type === "landed" ? record : record.type === "rebased" ? { clone: null, snapshot: record.merged } : [],
    );
    const suspects = new Suspects({ state, landings, store, stepsOf });
    const finding = await search.run(
      baseTree,
      work.map(({ clone, before, after }) => suspects.landing(clone, [before], after)),
    );
    const output = probes.failures.get(finding.failing ?? "") ?? null;
    const bisected = {
      swarm: state.name,
      status: finding.status,
      ...(await describe(state, store, finding)),
      output,
      checks: search.checks,
    };
    return new Secrets(ledger, context.env, state.secrets).redactor.deep(bisected);
  }).finally(() => probes.close());
}

/** The swarm's merges. If a clone is named, or nothing has landed, it is that clone's work, whether or not that has landed. */
async function workToSearch(
  state: SwarmState,
  named: string | null,
  store: Store,
  stepsOf: (clone: string) => Promise<RecordedStep[]>,
): Promise<Work[]> {
  const hasLanded = !isBranchPerClone(state.spec.workspace) && landedWork([state.mergeQueue]).length > 0;
  if (named === null && hasLanded) return state.mergeQueue.landings;
  const clone = requireClone(state, named);
  const changes = (await stepsOf(clone)).flatMap((step) => step.changes);
  // A clone that has failed in a conflict has marks in its last files, which no check can judge.
  for (const { after, conflict } of changes.toReversed()) {
    if (!conflict || (await unresolved(store, conflict, after, false)).length === 0) break;
    changes.pop();
  }
  const [before, after] = [changes[0]?.after, changes.at(-1)?.after];
  if (!before || !after) throw new RoslinError("conflict", `${clone} has not begun, so there is nothing to bisect.`);
  return [{ clone, before, after }];
}

/** Checks that have to share a core can time out, and those that wait for a slot save no time. */
async function roomFor(session: Session, state: SwarmState): Promise<number> {
  if (staysLocal(session, state)) return availableParallelism();
  const workers = (await session.nodes()).filter(({ role, status }) => role === "worker" && status !== "refused");
  return Math.max(
    1,
    workers.reduce((slots, node) => slots + (node.slots ?? Infinity), 0),
  );
}

async function describe({ name }: SwarmState, store: Store, finding: Finding<Change>) {
  const suspects = "suspects" in finding ? finding.suspects : [];
  const [first, culprit] = [suspects[0], suspects.at(-1)];
  const { clone = null, step = null, command = null, reply = null } = culprit ?? {};
  const span = (await culprit?.span()) ?? { before: NO_FILES, after: NO_FILES };
  const skipped = new Map(suspects.slice(0, -1).map(({ clone, step }) => [`${clone} ${step}`, { clone, step }]));
  return {
    clone,
    step,
    command,
    said: (reply && (textOf(reply).trim() || reasoningOf(reply))) || null,
    files: await diffStat(store, span),
    diff: (await diffExcerpt(store, span, MAX_DIFF_BYTES)).patch,
    skipped: [...skipped.values()],
    fork: first?.step ? `roslin fork ${name}/${first.clone} --at ${first.step - 1}` : null,
  };
}
