import { clipMiddle, LOG_LEVELS, type LogLine, plural, readDurationFlag, sanitize } from "@roslin/client";
import * as z from "zod";
import { fitting, PAGE_CHARS } from "../page.ts";
import { defineTool, targetArg } from "../tool.ts";

const DEFAULT_TAIL = 40;
const MAX_TAIL = 500;
const ENTRY_CHARS = 1000;

export const logs = defineTool({
  name: "logs",
  description:
    "Read the latest entries of a swarm's or a clone's log: what models said, the commands, and their output.",
  input: () =>
    z.strictObject({
      target: targetArg(),
      tail: z
        .int()
        .min(1)
        .max(MAX_TAIL)
        .optional()
        .describe(`How many entries. Default: ${DEFAULT_TAIL}. With 1, a long entry is shown in full`),
      errors: z.boolean().optional().describe("Only warnings and errors"),
      since: z.string().optional().describe("Only since this long ago, such as 10m"),
      before: z.int().min(2).optional().describe("Only the entries before the one of this number"),
    }),
  effect: "reads",
  async run({ target, tail = DEFAULT_TAIL, errors, since, before = Infinity }, { open, signal }) {
    const sinceMs = Date.now() - (readDurationFlag("since", since) ?? Infinity);
    const swarm = await open(target);
    const last: [number, LogLine][] = [];
    let [number, wanted] = [0, 0];
    for await (const line of swarm.log()) {
      if (++number >= before || signal.aborted) break;
      if (line.msg === "" || line.time < sinceMs || (errors && line.level < LOG_LEVELS.warn)) continue;
      wanted += 1;
      if (last.push([number, line]) > tail) last.shift();
    }
    const length = tail === 1 ? PAGE_CHARS / 2 : ENTRY_CHARS;
    const entries = last.map(([at, { clone, type, msg }]) => {
      const text = sanitize(swarm.redactor.text(msg)).trimEnd();
      const note = text.length > length ? ` [the middle of ${text.length} characters is left out]` : "";
      // The indent keeps a command's output from passing for an entry.
      return `#${at} ${clone} ${type}: ${clipMiddle(text, length).replaceAll("\n", "\n  ")}${note}`;
    });
    const shown = fitting(entries.toReversed(), PAGE_CHARS).toReversed();
    if (shown.length === 0) shown.push(entries.at(-1) ?? "There are no such entries.");
    const [first] = last.at(-shown.length) ?? [];
    const rest = wanted - shown.length;
    const note = `[${plural(rest, "earlier entry is", "earlier entries are")} left out. Call again with before: ${first}]`;
    return [...(rest > 0 ? [note] : []), ...shown].join("\n");
  },
});
