import { LOG_LEVELS, type LogLine, RoslinError, readDurationFlag } from "@roslin/client";
import { defineCommand, TARGET, textOption } from "../command.ts";
import { LogPrinter } from "../render/log.ts";
import { replay } from "../replay.ts";

export const logs = defineCommand({
  usage: "logs <target>",
  describe: "Print a clone's log, or a whole swarm's",
  args: {
    target: TARGET,
    follow: { alias: "f", type: "boolean", describe: "Go on until the swarm ends or pauses" },
    errors: { type: "boolean", describe: "Only warnings and errors" },
    terminal: { type: "boolean", describe: "Replay its terminal instead, in colour" },
    tail: { type: "number", requiresArg: true, describe: "Only the last N entries" },
    since: textOption("Only since 10m ago, or since a date and time"),
  },

  async run({ target, follow, errors, terminal, tail, since }, { roslin, console }) {
    if (tail !== undefined && !(Number.isInteger(tail) && tail >= 0))
      throw new RoslinError("bad_input", "--tail takes a whole number.");
    const sinceMs = readSince(since);
    if (terminal && errors) throw new RoslinError("bad_input", "--errors is for the log. A terminal has no levels.");
    if (terminal) {
      await replay(roslin.open(target), console, { follow, tail, sinceMs });
      return;
    }

    const log = await roslin.open(target).openLog();
    const printer = new LogPrinter(console.out.colors, "full", await log.clones());
    const print = (line: LogLine) => console.result(line, () => printer.lines(line));
    const isWanted = (line: LogLine) => line.time >= sinceMs && (!errors || line.level >= LOG_LEVELS.warn);
    const last: LogLine[] = [];
    for await (const line of log.read()) {
      if (!isWanted(line)) continue;
      if (tail === undefined) print(line);
      else if (last.push(line) > tail) last.shift();
    }
    last.forEach(print);
    if (follow) await log.follow((line) => isWanted(line) && print(line), console.out.closed);
  },
});

function readSince(typed: string | undefined): number {
  if (typed === undefined) return 0;
  const dateMs = /^\d{4}-/.test(typed) ? Date.parse(typed) : Number.NaN;
  return Number.isNaN(dateMs) ? Date.now() - (readDurationFlag("--since", typed) ?? 0) : dateMs;
}
