import { randomUUID } from "node:crypto";
import { sleep } from "@roslin/base";
import { call, finish, type Reply, scriptedAgent, shell, type Turn } from "@roslin/testkit/cluster";

export const TOKENS_A_REPLY = 110;
/** The limit of a `capped` swarm, and what is added each time that it is reached. */
export const INSTALMENT = 2500;
export const PARALLEL = 3;
export const STAGES = ["fix", "review"];

/** Clones that add their names to one lock file conflict. */
const LOCK = { run: 'grep -qx "$CLONE" lock || echo "$CLONE" >> lock', check: 'grep -qx "$CLONE" lock' };
/** Clones that each take the next free number, as for a migration, merge cleanly into a tree that fails `GUARD`. */
const NUMBER = {
  run: 'echo $(($(cat *.number 2>/dev/null | sort -n | tail -n 1) + 1)) > "$CLONE.number"',
  check: 'test -s "$CLONE.number"',
};
const GUARD = `! grep -q '^[<=>]' lock && test -z "$(cat *.number 2>/dev/null | sort | uniq -d)"`;

const COMMON = `
sandbox: bwrap
memory: off
limits: {steps: 200, attempts: 20, repeats: none, parallel: ${PARALLEL}}`;
// The sleep gives a fault the time to fall in a trial.
const GUARDED = `workspace: {check: ${JSON.stringify(`sleep 0.2; ${GUARD}`)}}`;
const WORK = `goal: work, check: ${LOCK.check}`;

export const GOALS = {
  isolated: `${COMMON}\n${GUARDED}\nsetup: [sleep 0.1]\nclones: {a: {${WORK}}, parent: {${WORK}}}\ngoal: work`,
  single: `${COMMON}\nworkspace: {mode: isolated}\nclones: {a: {${WORK}}}`,
  shared: `${COMMON}\nclones: {a: {${WORK}}, b: {${WORK}}}`,
  capped: `${COMMON.replace("{", `{tokens: ${INSTALMENT}, `)}
workspace: {mode: isolated}
clones: {a: {${WORK}}, agent: {${WORK}, agent: ${scriptedAgent()}}}`,
  list: `${COMMON}\n${GUARDED}
clones:
  planner: plan
  fix: {each: {from: planner}, goal: "fix \${{ item }}", check: ${NUMBER.check}}
  review: {each: {from: fix}, goal: "review what \${{ result }}", check: ${LOCK.check}}`,
  race: `${COMMON}\nclones: {racer: {${WORK}, race: {count: 2, judge: any}}}`,
};
export type Kind = keyof typeof GOALS;

/** What a command writes: once where no rollback can reach, its sandbox's home, and once in the workspace. */
export function tagIn(command: string): string | undefined {
  return /^echo (\S+) >> ~\/ran/.exec(command)?.[1];
}

/** The item that a clone was given. A planner never makes the same item twice. */
export function itemIn({ system, heard }: Turn): string | undefined {
  return /item-[\da-f]{8}/.exec(`${system} ${heard[0]}`)?.[0];
}

/** It keeps no state, and never asks again for a command whose outcome is unknown. So a tag that is seen twice is a fault. */
export async function script(turn: Turn, modelMs: number): Promise<Reply> {
  await sleep(modelMs);
  const { swarm, clone, news, tools } = turn;
  if (tools.includes("choose")) return call("choose", { winner: 1, reasons: "It is the first." });
  if (clone === "planner") return finish([1, 2, 3].map(() => `item-${randomUUID().slice(0, 8)}`).join("\n"));

  const step = clone === "agent" ? stepOfAgent(turn) : turn.step;
  const tag = `${swarm}/${clone}/${step}`;
  const commands = /-\d+$/.test(clone) ? 1 : 5;
  // An agent's briefing repeats old news, so each remedy has to do no harm when it is not needed.
  const remedy = `sed -i '/^[<=>]\\{7\\}/d' lock; ${(clone.startsWith("fix") ? NUMBER : LOCK).run}`;
  if (/conflict marks/.test(news)) return shell(remedy);
  if (clone === "parent" && step === 2) return call("clone", { name: "child", goal: "work", check: LOCK.check });
  if (step <= commands)
    return shell(`echo ${tag} >> ~/ran; echo ${tag} >> "$CLONE.txt"; sleep ${modelMs / 1000}; echo written`);
  if ((step === commands + 1 && clone !== "agent") || /the check failed/.test(news)) return shell(remedy);
  return finish(`became of ${itemIn(turn)}`);
}

/** An agent may have lost its conversation, so it goes on after the last command that it has been told of. */
function stepOfAgent({ swarm, clone, body }: Turn): number {
  const tags = JSON.stringify(body.messages).matchAll(new RegExp(`${swarm}/${clone}/(\\d+)`, "g"));
  return Math.max(0, ...[...tags].map(([, step]) => Number(step))) + 1;
}
