import { isAtRest, LOG_LEVELS, type LogLine, parseTarget, RoslinError, readDurationFlag } from "@roslin/client";
import { defineCommand, EXIT, TARGET, textOption, withClient } from "../command.ts";
import { LogPrinter } from "../render/log.ts";
import { replay } from "../replay.ts";

export const logs = defineCommand({
  usage: "logs <target>",
  describe: "Print a clone's log, or a whole swarm's",
  options: (yargs) =>
    yargs.positional("target", TARGET).options({
      follow: { alias: "f", type: "boolean", describe: "Go on until the swarm ends or pauses" },
      errors: { type: "boolean", describe: "Only warnings and errors" },
      terminal: { type: "boolean", describe: "Replay its terminal instead, in colour" },
      tail: { type: "number", requiresArg: true, describe: "Only the last N entries" },
      since: textOption("Only since 10m ago, or since a date and time"),
    }),

  run({ target, follow, errors, terminal, tail, since }, { context, console }) {
    if (tail !== undefined && !(Number.isInteger(tail) && tail >= 0))
      throw new RoslinError("bad_input", "--tail takes a whole number.");
    const sinceMs = readSince(since);
    if (terminal && errors) throw new RoslinError("bad_input", "--errors is for the log. A terminal has no levels.");
    if (terminal)
      return withClient(context, (client) =>
        replay(client, console, parseTarget(target), { follow, tail, sinceMs }).then(() => EXIT.succeeded),
      );
    const isWanted = (line: LogLine) =>
      line.type !== "words" && line.time >= sinceMs && (!errors || line.level >= LOG_LEVELS.warn);

    return withClient(context, async (client) => {
      const { swarm, key, clone } = await client.call("find", parseTarget(target));
      const { clones = new Map() } = (await client.readable(key)) ?? {};
      const printer = new LogPrinter(console.out.colors, "full", clone === null ? [...clones.keys()] : [clone]);
      const print = (line: LogLine) => console.result(line, () => printer.lines(line));

      const log = client.log(swarm, clone);
      const last: LogLine[] = [];
      for await (const line of log.read()) {
        if (!isWanted(line)) continue;
        if (tail === undefined) print(line);
        else if (last.push(line) > tail) last.shift();
      }
      last.forEach(print);
      if (follow)
        await client.relay(
          log,
          key,
          (state) => isAtRest(state, clone),
          (line) => isWanted(line) && print(line),
          console.out.closed,
        );
      return EXIT.succeeded;
    });
  },
});

function readSince(typed: string | undefined): number {
  if (typed === undefined) return 0;
  const dateMs = /^\d{4}-/.test(typed) ? Date.parse(typed) : Number.NaN;
  return Number.isNaN(dateMs) ? Date.now() - (readDurationFlag("--since", typed) ?? 0) : dateMs;
}
