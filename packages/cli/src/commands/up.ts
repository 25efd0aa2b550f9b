import { aborted, type JoinOptions, type Role } from "@roslin/client";
import { defineCommand } from "../command.ts";
import type { Colors } from "../console.ts";
import { printConnection } from "./env.ts";
import { describePolicy, NAME, POLICY_OPTIONS } from "./member.ts";

export const up = defineCommand({
  usage: "up",
  describe: "Keep everything running, for the NATS API or as a cluster's hub",
  args: {
    listen: {
      type: "string",
      describe: "Let other machines join, at [ADDRESS][:PORT]. Default: all addresses, port 4222",
    },
    name: NAME,
    ...POLICY_OPTIONS,
  },

  async run({ listen, name, slots, label, accept }, invocation) {
    const { roslin, console } = invocation;

    // A home's own broker comes with a supervisor. On any other, this one stands by if there is one already.
    const roles: Role[] = roslin.context.env.ROSLIN_NATS_URL ? ["supervisor"] : [];
    if (slots !== 0) roles.push("worker", "runner");
    const options = { roles, name, slots, label, accept: accept as JoinOptions["accept"], listen: listen?.toString() };
    // Connecting may download nats-server, which Ctrl-C can simply end. From then on it has to stop in order.
    await roslin.connection();
    const signal = invocation.interrupts.catch();
    const { url, watchUrl, policy, close } = await roslin.join(options);

    try {
      if (watchUrl) console.result({ url, watchUrl }, (colors) => invitation(url, watchUrl, colors));
      else await printConnection(invocation);
      const more = watchUrl ? describePolicy(policy) : "Those settings connect any NATS client to it.";
      console.note(`Roslin is up. ${more} Ctrl-C stops it.`);
      await aborted(signal);
    } finally {
      await close();
    }
  },
});

function invitation(url: string, watchUrl: string, { bold }: Colors): string[] {
  return [
    "To add a machine, run this there:",
    bold(`  ROSLIN_NATS_URL='${url}' roslin worker`),
    "",
    "Goals that are run here now go to the cluster. On any other machine, first:",
    `  export ROSLIN_NATS_URL='${url}'`,
    "",
    "For those who may only watch:",
    `  export ROSLIN_NATS_URL='${watchUrl}'`,
    "",
  ];
}
