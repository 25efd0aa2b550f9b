import { defineCommand, EXIT, pairsOption, TARGET, textOption } from "../command.ts";
import { describeBisected } from "../render/bisect.ts";

export const bisect = defineCommand({
  usage: "bisect <target>",
  describe: "Find the clone and the step that broke a check",
  args: {
    target: TARGET,
    check: {
      ...textOption("A command that fails now, and passed at the start. Exit 125 skips a step"),
      demandOption: true,
    },
    limit: pairsOption("limit", "KEY=VALUE: parallel=N sandboxes, or check_time=TIME"),
    approve: {
      type: "string",
      choices: ["never"] as const,
      describe: "Run a setup that needs your consent, for each check",
    },
  },

  async run({ target, check = "", limit: limits, approve }, { roslin, console, interrupts }) {
    const signal = AbortSignal.any([interrupts.catch(), interrupts.catchHangUp()]);
    const found = await roslin
      .open(target)
      .bisect({ check, limits, approve, signal })
      .catch((error) => (signal.aborted ? null : Promise.reject(error)));
    interrupts.exitIfHungUp();
    if (!found) return interrupts.exitCode ?? EXIT.failed;
    console.result(found, (colors) => describeBisected(found, colors));
    return found.status === "found" ? EXIT.succeeded : EXIT.failed;
  },
});
