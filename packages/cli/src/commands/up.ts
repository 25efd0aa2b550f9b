import { aborted, type Hub, Member, openHub, type Role, readTerms, usualAccept } from "@roslin/client";
import { defineCommand, EXIT, withClient } from "../command.ts";
import type { Colors } from "../console.ts";
import { catchInterrupts } from "../interrupt.ts";
import { printConnection } from "./env.ts";
import { describeTerms, NAME, TERMS } from "./member.ts";

export const up = defineCommand({
  usage: "up",
  describe: "Keep everything running, for the NATS API or as a cluster's hub",
  options: (yargs) =>
    yargs.options({
      listen: {
        type: "string",
        describe: "Let other machines join, at [ADDRESS][:PORT]. Default: all addresses, port 4222",
      },
      name: NAME,
      ...TERMS,
    }),

  run({ listen, name, ...typed }, { context, console }) {
    const terms = readTerms({ ...typed, accept: typed.accept ?? usualAccept(context.env, listen) });
    return withClient(context, async (client) => {
      const { signal } = catchInterrupts();
      const hub = listen === undefined ? null : await openHub(client, String(listen));
      try {
        // A home's own broker comes with a supervisor. On any other, this one stands by if there is one already.
        const roles: Role[] = client.isLocal ? [] : ["supervisor"];
        if (terms.slots !== 0) roles.push("worker", "runner");
        const member = await Member.join(client, roles, terms, name);
        if (hub) console.result({ url: hub.url, watchUrl: hub.watchUrl }, (colors) => invitation(hub, colors));
        else printConnection(client.connection, { context, console });
        const more = hub ? describeTerms(terms) : "Those settings connect any NATS client to it.";
        console.note(`Roslin is up. ${more} Ctrl-C stops it.`);
        await aborted(signal);
        await member.stop();
      } finally {
        await hub?.close();
      }
      return EXIT.succeeded;
    });
  },
});

function invitation({ url, watchUrl }: Hub, { bold }: Colors): string[] {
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
