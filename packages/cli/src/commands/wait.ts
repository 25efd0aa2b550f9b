import { parseTarget, Run } from "@roslin/client";
import { defineCommand, TARGET, withClient } from "../command.ts";
import { foreground } from "../foreground.ts";

export const wait = defineCommand({
  usage: "wait <target>",
  describe: "Follow a swarm or a clone to its end",
  options: (yargs) => yargs.positional("target", TARGET),
  run: ({ target }, invocation) =>
    withClient(invocation.context, async (client) =>
      foreground(await Run.follow(client, parseTarget(target)), invocation, "leave"),
    ),
});
