import { defineCommand, TARGET } from "../command.ts";
import { foreground } from "../foreground.ts";

export const wait = defineCommand({
  usage: "wait <target>",
  describe: "Follow a swarm or a clone to its end",
  args: { target: TARGET },
  run: async ({ target }, invocation) =>
    foreground(await invocation.roslin.open(target).followRun(), invocation, "leave"),
});
