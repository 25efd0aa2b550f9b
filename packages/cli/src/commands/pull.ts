import { listNames, sanitize } from "@roslin/client";
import { defineCommand, TARGET, textOption } from "../command.ts";

export const pull = defineCommand({
  usage: "pull <target>",
  describe: "Bring a swarm's results, or one clone's files, into a folder",
  args: { target: TARGET, to: textOption("Default: the swarm's workspace") },
  async run({ target, to }, { roslin, console }) {
    const pulled = await roslin.open(target).pull({ to });
    const { written, deleted, kept, folder } = pulled;
    const say = (verb: string, paths: string[]) =>
      paths.length === 0 ? [] : [`${verb} ${listNames(paths, 12)} (in ${folder})`];
    const lines = [...say("Wrote", written), ...say("Deleted", deleted)];
    console.result(pulled, () => (lines.length + kept.length > 0 ? lines : [`${folder} is up to date.`]).map(sanitize));
  },
});
