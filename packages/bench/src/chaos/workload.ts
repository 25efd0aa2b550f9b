import { sleep } from "@roslin/base";
import { call, finish, type Reply, shell, type Turn } from "@roslin/testkit/cluster";

/** The commands that each clone runs before it signs the lock file. */
const STEPS = 5;
export const TOKENS_A_REPLY = 110;
/** The limit of a `capped` swarm, and what is added each time that it is reached. */
export const INSTALMENT = 2500;
export const PARALLEL = 3;

const COMMON = `
sandbox: bwrap
memory: off
limits: {steps: 200, attempts: 20, repeats: none, parallel: ${PARALLEL}}`;
const WORK = '{goal: work, check: grep -qx "$CLONE" lock}';

export const GOALS = {
  isolated: `${COMMON}\nworkspace: {mode: isolated}\nsetup: [sleep 0.1]\nclones: {a: ${WORK}, parent: ${WORK}}\ngoal: work`,
  single: `${COMMON}\nworkspace: {mode: isolated}\nclones: {a: ${WORK}}`,
  shared: `${COMMON}\nclones: {a: ${WORK}, b: ${WORK}}`,
  capped: `${COMMON.replace("{", `{tokens: ${INSTALMENT}, `)}\nworkspace: {mode: isolated}\nclones: {a: ${WORK}, b: ${WORK}}`,
};
export type Kind = keyof typeof GOALS;

/** What a command writes: once where no rollback can reach, its sandbox's home, and once in the workspace. */
export function tagIn(command: string): string | undefined {
  return /^echo (\S+) >> ~\/ran/.exec(command)?.[1];
}

/** It keeps no state, and never asks again for a command whose outcome is unknown. So a tag that is seen twice is a fault. */
export async function script({ swarm, clone, step, news }: Turn, modelMs: number): Promise<Reply> {
  await sleep(modelMs);
  const tag = `${swarm}/${clone}/${step}`;
  if (/conflict marks/.test(news)) return shell("sed -i '/^[<=>]\\{7\\}/d' lock");
  if (clone === "parent" && step === 2)
    return call("clone", { name: "child", goal: "work", check: 'grep -qx "$CLONE" lock' });
  if (step <= STEPS) return shell(`echo ${tag} >> ~/ran; echo ${tag} >> "$CLONE.txt"; sleep ${modelMs / 1000}`);
  if (step === STEPS + 1 || /the check failed/.test(news))
    return shell('grep -qx "$CLONE" lock || echo "$CLONE" >> lock');
  return finish();
}
