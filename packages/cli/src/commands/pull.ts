import { resolve } from "node:path";
import { listNames, type Pull, parseTarget, pullFiles } from "@roslin/sdk";
import { defineCommand, EXIT, TARGET, textOption, withClient } from "../command.ts";
import { type Console, harmless } from "../console.ts";

export const pull = defineCommand({
  usage: "pull <target>",
  describe: "Bring a swarm's results, or one clone's files, into a folder",
  options: (yargs) => yargs.positional("target", TARGET).options({ to: textOption("Default: the swarm's workspace") }),
  run: ({ target, to }, { context, console }) =>
    withClient(context, async (client) => {
      const pulled = await pullFiles(
        client,
        parseTarget(target),
        to === undefined ? undefined : resolve(context.cwd, to),
      );
      const { written, deleted, kept, folder } = pulled;
      const say = (verb: string, paths: string[]) =>
        paths.length === 0 ? [] : [`${verb} ${listNames(paths, 12)} (in ${folder})`];
      warnOfEdits(pulled, console);
      const lines = [...say("Wrote", written), ...say("Deleted", deleted)];
      console.result(pulled, () =>
        (lines.length + kept.length > 0 ? lines : [`${folder} is up to date.`]).map(harmless),
      );
      return EXIT.succeeded;
    }),
});

export function warnOfEdits({ kept }: Pull, console: Console): void {
  for (const { path, beside } of kept)
    console.warn(
      `You have changed ${path}, so it stays as it is. ${beside === null ? "The swarm deleted it" : `The swarm's version is ${beside}`}.`,
    );
}
