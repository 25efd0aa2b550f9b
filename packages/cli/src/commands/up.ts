import { once } from "node:events";
import { Pair, RoslinError } from "@roslin/sdk";
import { defineCommand, EXIT, withClient } from "../command.ts";
import { catchInterrupts } from "../interrupt.ts";
import { printConnection } from "./env.ts";

export const up = defineCommand({
  usage: "up",
  describe: "Keep everything running, and take swarms from the NATS API",
  options: (yargs) => yargs,
  run: (_args, { context, console }) =>
    withClient(context, async (client) => {
      const interrupted = once(catchInterrupts().signal, "abort").then(() => null);
      const pair = new Pair(context, true);
      try {
        await pair.serve(client.connection);
        printConnection(client.connection, console);
        console.note("Roslin is up. Those settings connect any NATS client to it. Ctrl-C stops it.");
        const broken = await Promise.race([interrupted, pair.broken]);
        if (broken !== null)
          throw new RoslinError("setup", `${broken} Its log is in ${context.home.folder("system")}.`);
        return EXIT.succeeded;
      } finally {
        await pair.stop();
      }
    }),
});
