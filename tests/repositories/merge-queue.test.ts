import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeIntoSuperior } from "../../packages/agent/src/isolation/merging.ts";
import { PromptRenderer } from "../../packages/agent/src/prompt-renderer.ts";
import { PROMPTS } from "../../packages/agent/test/fake-clone.ts";
import { readGoal } from "../../packages/goal-file/src/index.ts";
import { DEFAULT_LIMITS, NO_OUTPUT } from "../../packages/protocol/src/index.ts";
import * as state from "../../packages/state/src/index.ts";
import { joinQueue } from "../../packages/supervisor/src/calls/merges.ts";
import { afterExit } from "../../packages/supervisor/src/rules/endings.ts";

// The clones' and the supervisor's real code, with git and processes replaced. A snapshot is the set of the clones whose
// work it holds, and a tree fails the check if it holds all of some `broken` set.

const prompts = new PromptRenderer(PROMPTS);
const namesIn = (snapshot) => snapshot.split("#")[0].split(" ").filter(Boolean);
const treeOf = (...snapshots) => [...new Set(snapshots.flatMap(namesIn))].sort().join(" ");
const holdsAny = (sets, snapshot) => sets.some((set) => set.every((name) => namesIn(snapshot).includes(name)));

class Killed extends Error {}

async function simulate({ count, broken, conflicting, dice, kills }) {
  const text = `workspace: {check: test}\nclones: {c: {goal: g, count: ${count}}, r: {goal: g, check: own, race: 2}}`;
  const { spec } = readGoal({ file: "g", local: null, text });
  spec.workspace.origin = "";
  const swarm = state.applyToLedger(null, { type: "created", key: "k", name: "s", spec, swarmHost: "w", atMs: 0 });
  const seen = { passed: [], landed: [], blamed: [], conflicts: [], mostAtOnce: 0 };
  const waiting = [];
  let [rolls, merges, testing, killsLeft] = [0, 0, 0, kills];
  const roll = (sides) => (dice[rolls % dice.length] + Math.floor(rolls++ / dice.length)) % sides;

  const commit = async (...events) => {
    for (const event of events) {
      if (event.type === "landed") seen.landed.push(event.snapshot);
      state.applyToLedger(swarm, { ...event, atMs: 0 });
    }
  };
  const reconcile = async () => {
    for (const clone of swarm.clones.values()) {
      const { name } = clone.spec;
      if (!clone.outcome && state.beatenBy(swarm, clone))
        await commit({ type: "ended", clone: name, round: 1, cursor: 0, outcome: { status: "stopped" } });
    }
    const due = [...swarm.clones.values()].flatMap((clone) => state.landing(swarm, clone));
    if (due.length > 0) await commit(...due).then(reconcile);
  };
  /** Lets any other clone go first, and may kill this one. */
  const pause = async (member) => {
    await new Promise((resolve) => waiting.push(resolve));
    if (member.outcome || (killsLeft > 0 && roll(12) === 0 && killsLeft--)) throw new Killed();
  };
  const remote = (member, handlers) => async (method, request) => {
    await pause(member);
    const answer = await handlers[method](request);
    await reconcile();
    await pause(member);
    return answer;
  };

  const incarnation = (member, journal) => {
    const { name } = member.spec;
    const letters = (cursor) => member.mail.map((mail, at) => ({ number: at + 1, mail })).slice(cursor);
    return {
      driver: {},
      assignment: {
        ...{ spec: member.spec, superior: null, round: 1, epoch: member.epoch },
        limits: DEFAULT_LIMITS,
        sandbox: { workspace: spec.workspace },
      },
      prompts,
      model: null,
      journal: { state: journal, append: (event) => state.applyToJournal(journal, { ...event, atMs: 0 }) },
      mailbox: { known: letters, after: async (cursor) => letters(cursor), watch: () => () => {} },
      now: () => 0,
      log({ level, msg }) {
        if (level === "warn")
          seen[/conflict/.test(msg) ? "conflicts" : "blamed"].push(treeOf(swarm.mergeQueue.head, name));
      },
      swarm: remote(member, {
        joinMergeQueue: ({ own }) => joinQueue(swarm, member, own, commit),
        async offerMerge({ candidate }) {
          if (state.isInMergeQueue(swarm, member)) await commit({ type: "offered", clone: name, candidate });
          return joinQueue(swarm, member, candidate.own, commit);
        },
        leaveMergeQueue: () => commit({ type: "stepped_aside", clone: name }),
      }),
      sandbox: remote(member, {
        merge({ own, others }) {
          const merged = `${treeOf(own, ...others)}#${++merges}`;
          const hasConflict = holdsAny(
            conflicting.filter((pair) => pair.includes(name)),
            merged,
          );
          return { own, merged, conflicts: hasConflict ? ["lock"] : [], theirs: null };
        },
        compare: ({ merged, own }) => ({ tree: treeOf(merged), isOwn: treeOf(merged) === treeOf(own), isOnto: false }),
        collect: () => ({ commits: [], outputs: null, oversize: null }),
        async run({ command, snapshot }) {
          seen.mostAtOnce = Math.max(seen.mostAtOnce, ++testing);
          for (let left = roll(20); left > 0; left--) await new Promise((resolve) => waiting.push(resolve));
          testing--;
          const fails = command === "test" && holdsAny(broken, snapshot);
          if (!fails) seen.passed.push(`${command}: ${treeOf(snapshot)}`);
          return { state: "exited", exitCode: Number(fails), output: NO_OUTPUT, job: null };
        },
      }),
    };
  };

  const live = async (member, journal) => {
    const clone = incarnation(member, journal);
    const outcome = { status: "succeeded", result: null, reason: null, checked: false };
    let last = null;
    try {
      while (last?.type !== "left") {
        last = await mergeIntoSuperior(clone, outcome);
        if (last.kind === "conflict")
          last = {
            type: "left",
            epoch: member.epoch,
            cursor: 0,
            departure: { type: "ended", outcome: { status: "failed" } },
          };
        await pause(member);
        clone.journal.append(last);
      }
    } catch (error) {
      if (!(error instanceof Killed)) throw error;
      last = null;
    }
    await commit(...afterExit(swarm, member, last, null, 0)).then(reconcile);
  };

  const journals = new Map([...swarm.clones.keys()].map((name) => [name, state.emptyJournal()]));
  for (const [name, journal] of journals) journal.copy.snapshot = name;
  const faults = [];
  for (;;) {
    const isDue = ({ outcome, placement, release, mail, cursor }) =>
      !outcome && !placement && (release?.type !== "parked" || mail.length > cursor);
    const due = [...swarm.clones.values()].filter(isDue);
    if (due.length + waiting.length === 0) break;
    const choice = roll(due.length + waiting.length);
    if (choice < due.length) {
      const member = due[choice];
      await commit({
        type: "placed",
        clone: member.spec.name,
        epoch: member.epoch + 1,
        worker: "w",
        runner: "w",
        machine: "m",
      });
      live(member, journals.get(member.spec.name)).catch((error) => faults.push(error));
    } else {
      waiting.splice(choice - due.length, 1)[0]();
    }
    await new Promise(setImmediate);
  }
  if (faults.length > 0) throw faults[0];
  return { swarm, ...seen };
}

test("whatever the order, failures and kills, every landed tree has passed, and only culprits are blamed", async () => {
  const name = fc.constantFrom("c-1", "c-2", "c-3", "c-4", "c-5", "c-6", "r-1", "r-2");
  const scenario = fc.record({
    count: fc.integer({ min: 2, max: 6 }),
    broken: fc.array(fc.uniqueArray(name, { minLength: 1, maxLength: 3 }), { maxLength: 4 }),
    conflicting: fc.array(fc.uniqueArray(name, { minLength: 2, maxLength: 2 }), { maxLength: 2 }),
    dice: fc.array(fc.nat(1000), { minLength: 30, maxLength: 60 }),
    kills: fc.constantFrom(0, 0, 3, 20),
  });
  const reached = { blamed: 0, conflicts: 0, mostAtOnce: 0 };
  const property = fc.asyncProperty(scenario, async (given) => {
    const { swarm, passed, landed, blamed, conflicts, mostAtOnce } = await simulate(given);
    const succeeded = [...swarm.clones.values()].filter(({ outcome }) => outcome?.status === "succeeded");
    expect([swarm.unfinished, swarm.mergeQueue.waiting]).toEqual([0, []]);
    for (const snapshot of landed) expect(passed).toContain(`test: ${treeOf(snapshot)}`);
    expect(landed.map((snapshot) => namesIn(snapshot).length)).toEqual(landed.map((_, at) => at + 1));
    expect(treeOf(swarm.mergeQueue.head)).toBe(treeOf(...state.namesOf(succeeded)));
    expect(namesIn(swarm.mergeQueue.head).filter((each) => each.startsWith("r")).length).toBeLessThan(2);
    // A clone is told of a failure or a conflict only if it has one with what has landed.
    for (const tree of blamed) expect(holdsAny(given.broken, tree)).toBe(true);
    for (const tree of conflicts) expect(holdsAny(given.conflicting, tree)).toBe(true);
    expect(blamed.length + conflicts.length).toBeGreaterThanOrEqual(
      [...swarm.clones.values()].filter(({ outcome }) => outcome.status === "failed").length,
    );
    const own = passed.filter((each) => each.startsWith("test"));
    if (given.kills === 0) expect(own).toEqual([...new Set(own)]);
    reached.blamed += blamed.length;
    reached.conflicts += conflicts.length;
    reached.mostAtOnce = Math.max(reached.mostAtOnce, mostAtOnce);
  });
  await fc.assert(property, { numRuns: 300 });
  expect([reached.blamed > 0, reached.conflicts > 0, reached.mostAtOnce > 1]).toEqual([true, true, true]);
});
