import { RoslinError, sanitize } from "@roslin/client";
import { defineCommand, TARGET, textOption } from "../command.ts";
import { toJson } from "../console.ts";

const FORMATS = ["roslin", "atif"];

export const exportCommand = defineCommand({
  usage: "export <target>",
  describe: "Print a swarm or one clone as JSON, with its state and no secret",
  args: {
    target: TARGET,
    format: { ...textOption("roslin, which `import` reads, or atif, a trajectory for other tools"), choices: FORMATS },
    out: textOption("Write it to this file instead"),
    "config-only": { type: "boolean", describe: "Leave out all that it has done and remembers" },
    workspace: { type: "boolean", describe: "Add its files, which makes it a backup" },
  },
  async run({ target, format, out, configOnly, workspace }, { roslin, console }) {
    const isAtif = format === "atif";
    if (isAtif && (configOnly || workspace))
      throw new RoslinError(
        "bad_input",
        "A trajectory holds only conversations. Remove --config-only and --workspace.",
      );
    const swarm = roslin.open(target);
    const saved = await (isAtif ? swarm.trajectory({ out }) : swarm.save({ out, configOnly, workspace }));
    const next = isAtif ? "" : ` To go on from it: roslin run ${out}`;
    if (out === undefined) console.out.print(toJson(saved));
    else console.result({ file: out }, () => [sanitize(`Wrote ${out}.${next}`)]);
  },
});
