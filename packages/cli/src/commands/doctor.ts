import { sanitize } from "@roslin/client";
import { defineCommand, EXIT } from "../command.ts";

export const doctor = defineCommand({
  usage: "doctor",
  describe: "Check that this machine can run a swarm",
  async run(_args, { roslin, console }) {
    const findings = await roslin.doctor();
    const ok = findings.every(({ status }) => status !== "broken");
    console.result({ ok, findings }, ({ green, red, dim }) => {
      const marks = { ok: green("✓"), absent: dim("-"), broken: red("✗") };
      const indent = `\n${" ".repeat(15)}`;
      return findings.map(
        ({ name, status, detail }) =>
          `${marks[status]} ${name.padEnd(12)} ${sanitize(detail).replaceAll("\n", indent)}`,
      );
    });
    return ok ? EXIT.succeeded : EXIT.badInput;
  },
});
