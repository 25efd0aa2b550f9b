import {
  aborted,
  hasCode,
  type JoinOptions,
  listNames,
  MAX_TIMER_MS,
  type NodePolicy,
  PERMISSIONS,
  plural,
  type Role,
  readDurationFlag,
  sleep,
} from "@roslin/client";
import { defineCommand, type Invocation, listOption, textOption } from "../command.ts";

const GRACE_MS = 600_000;
const RETRY_MS = 3000;

export const NAME = textOption("Its name in the cluster. Default: the machine's");
export const POLICY_OPTIONS = {
  slots: { type: "number", requiresArg: true, describe: "Clones at once. Default: 8 for each core" },
  label: listOption("A label that a goal's `on` can ask for"),
  accept: listOption(`What goals may use here: ${Object.keys(PERMISSIONS).join(", ")}, or all`),
} as const;
const GRACE = textOption("How long its clones have to move when it is stopped. Default: 10m");

export const worker = defineCommand({
  usage: "worker",
  describe: "Run clones and their sandboxes for a cluster",
  args: {
    name: NAME,
    ...POLICY_OPTIONS,
    grace: GRACE,
    runner: { type: "boolean", default: true, describe: "With --no-runner, it runs no sandboxes" },
  },
  run: (args, invocation) => serve(args.runner ? ["worker", "runner"] : ["worker"], args, invocation),
});

export const runner = defineCommand({
  usage: "runner",
  describe: "Run only sandboxes for a cluster",
  args: { name: NAME, label: POLICY_OPTIONS.label, accept: POLICY_OPTIONS.accept, grace: GRACE },
  run: (args, invocation) => serve(["runner"], args, invocation),
});

export const supervisor = defineCommand({
  usage: "supervisor",
  describe: "Supervise a cluster, or stand by to",
  args: { name: NAME },
  run: (args, invocation) => serve(["supervisor"], args, invocation),
});

export function describePolicy({ slots, labels, accepts }: NodePolicy): string {
  if (slots === 0) return "It runs no clones itself.";
  const refused = Object.keys(PERMISSIONS).filter((each) => !accepts.some((accepted) => accepted === each));
  return [
    `It has ${plural(slots ?? 0, "slot")}${labels.length > 0 ? `, and the labels ${listNames(labels)}` : ""}.`,
    ...(refused.length > 0 ? [`Without --accept, it takes no goal that needs: ${listNames(refused)}.`] : []),
  ].join(" ");
}

async function serve(
  roles: Role[],
  { grace, accept = [], ...options }: Omit<JoinOptions, "accept"> & { grace?: string; accept?: string[] },
  { roslin, console, interrupts }: Invocation,
): Promise<void> {
  const graceMs = readDurationFlag("--grace", grace) ?? GRACE_MS;
  const work = async () => {
    const member = await roslin.join({ ...options, roles, accept: accept as JoinOptions["accept"] });
    const signal = interrupts.catch();
    try {
      console.note(
        `${member.name} has joined as a ${roles[0]}.${roles[0] === "worker" ? ` ${describePolicy(member.policy)}` : ""}`,
      );
      await aborted(signal);
      const onLoad = (count: number) =>
        console.note(`Draining: ${plural(count, "clone")} still to move. A second signal stops it now.`);
      await member.drain(AbortSignal.timeout(Math.min(graceMs, MAX_TIMER_MS)), onLoad);
    } finally {
      await member.close();
    }
    console.note(`${member.name} has left.`);
  };
  // Machines start in any order, so a hub that is not there yet is waited for.
  for (let last = ""; ; await sleep(RETRY_MS)) {
    try {
      return await work();
    } catch (error) {
      if (!hasCode(error, "unavailable")) throw error;
      if (error.message !== last) console.warn(`${error.message} It keeps trying.`);
      last = error.message;
    }
  }
}
