import {
  type Context,
  type Goal,
  goalFromWords,
  isExport,
  loadFile,
  modelName,
  type Overrides,
  plural,
  RoslinError,
  Run,
  type SwarmSummary,
  toOverrides,
} from "@roslin/client";
import { defineCommand, textOption } from "../command.ts";
import type { Console } from "../console.ts";
import { background, foreground } from "../foreground.ts";
import { describePort } from "../render/swarm.ts";
import { goOnFrom } from "./from-export.ts";
import { DETACH, GOAL_OPTIONS, goalOptions } from "./goal-options.ts";
import { startOrOffer } from "./offer.ts";

export const run = defineCommand({
  usage: "run [file]",
  describe: "Run a swarm and stream it",
  options: (yargs) =>
    yargs
      .positional("file", { type: "string", describe: "A goal file, an export, or the settings of an earlier agent" })
      .options({
        goal: textOption("A goal in words, instead of a file"),
        name: textOption("The swarm's name"),
        ...GOAL_OPTIONS,
        detach: DETACH,
      }),

  async run(args, invocation) {
    const { context, console } = invocation;
    const read = (model: string | undefined) =>
      load(context, args.file, args.goal, toOverrides(context, goalOptions({ ...args, model })));
    const found = read(args.model);
    if (isExport(found)) return goOnFrom(found, args, invocation);
    const start = (goal: Goal) => Run.start(context, goal, { name: args.name, detach: args.detach });
    const started = await startOrOffer(console, found, () => read("local") as Goal, start);
    await pointOutPaused(started, console);
    const { clones, model } = started.spec;
    const kinds = [...new Set(clones.map(({ sandbox }) => sandbox.kind))].join(" and ");
    const thinking = model && model.provider !== "none" ? `, with ${modelName(model)}` : "";
    const where = started.holds ? `in ${kinds} sandboxes` : "on the cluster";
    console.note(`${started.swarm}: ${plural(clones.length, "clone")} ${where}${thinking}`);
    if (started.holds && clones.some(({ on }) => on.length > 0))
      console.warn("`on` chooses among a cluster's workers, and this swarm runs on this machine alone.");
    if (args.debug) console.note(`Requests and replies go to ${context.home.logsOf(started.swarm)}/CLONE.debug.log`);
    for (const { name, sandbox } of clones)
      for (const port of sandbox.ports) console.note(`${name} publishes ${describePort(port)}`);
    const ending = args.detach ? background(started, invocation) : foreground(started, invocation, "pause");
    return ending.finally(() => started.client.close());
  },
});

async function pointOutPaused({ client, spec, swarm: own }: Run, console: Console): Promise<void> {
  const { file, digest } = spec.origin;
  const isSame = (other: SwarmSummary) => other.digest === digest || (file !== null && other.file === file);
  const paused = (await client.list()).find(
    (other) => other.swarm !== own && other.status === "paused" && isSame(other),
  );
  if (paused)
    console.warn(
      `${paused.swarm} is paused with the same goal, and this starts afresh. To go on with that one instead: roslin resume ${paused.swarm}`,
    );
}

function load(context: Context, file: string | undefined, words: string | undefined, overrides: Overrides) {
  if (file !== undefined && words === undefined) return loadFile(context, file, overrides);
  if (file === undefined && words !== undefined) return goalFromWords(context, words, overrides);
  throw new RoslinError(
    "bad_input",
    'Give a goal file or --goal "what to do", one of the two. `roslin init` writes a file to start from.',
  );
}
