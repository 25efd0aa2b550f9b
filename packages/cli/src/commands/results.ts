import { formatResults, plural, sanitize } from "@roslin/client";
import { defineCommand, REQUIRED, textOption } from "../command.ts";

const FORMATS = ["csv", "jsonl", "markdown"] as const;

export const results = defineCommand({
  usage: "results <target>",
  describe: "Print a row for each item, with its status, result and cost",
  args: {
    target: { ...REQUIRED, describe: "SWARM, or SWARM/GROUP for one list or stage" },
    format: {
      ...textOption("csv, jsonl or markdown. Default: by the extension of --out, or else csv"),
      choices: FORMATS,
    },
    out: textOption("Write it to this file instead"),
  },
  async run({ target, format: typed, out }, { roslin, console }) {
    const format = FORMATS.find((each) => each === typed);
    const table = await roslin.open(target).results({ out, format });
    if (out !== undefined)
      return console.result({ file: out }, () => [sanitize(`Wrote ${plural(table.rows.length, "row")} to ${out}.`)]);
    if (console.isJson) return console.result(table, () => []);
    const text = formatResults(table, format ?? "csv");
    console.out.write(console.out.isTerminal ? sanitize(text) : text);
  },
});
