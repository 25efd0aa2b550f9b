import {
  type Context,
  DEFAULT_LOCAL_MODEL,
  type Goal,
  goalFromWords,
  hasCode,
  loadGoalFile,
  modelName,
  type Overrides,
  plural,
  RoslinError,
  Run,
} from "@roslin/sdk";
import { defineCommand, textOption } from "../command.ts";
import { background, foreground } from "../foreground.ts";
import { describePort } from "../render/swarm.ts";
import { DETACH, GOAL_OPTIONS, overridesFrom } from "./goal-options.ts";

const OFFER = `No model is configured. Run ${modelName({ provider: "local", id: DEFAULT_LOCAL_MODEL.id })} on this machine? The first time, it downloads ${DEFAULT_LOCAL_MODEL.size}.`;

export const run = defineCommand({
  usage: "run [file]",
  describe: "Run a swarm and stream it",
  options: (yargs) =>
    yargs.positional("file", { type: "string", describe: "A goal file" }).options({
      goal: textOption("A goal in words, instead of a file"),
      name: textOption("The swarm's name"),
      ...GOAL_OPTIONS,
      detach: DETACH,
    }),

  async run(args, invocation) {
    const { context, console } = invocation;
    const read = (model: string | undefined) =>
      load(context, args.file, args.goal, overridesFrom({ ...args, model }, context.cwd));
    const start = (goal: Goal) => Run.start(context, goal, { name: args.name, detach: args.detach });
    const goal = read(args.model);
    for (const warning of goal.warnings) console.warn(warning);

    const started = await start(goal).catch(async (error) => {
      // Not to someone who has said `none`.
      const mayOffer = hasCode(error, "no_model") && goal.spec.model === null;
      if (mayOffer && (await console.confirm(OFFER))) return start(read("local"));
      throw error;
    });
    const { clones, model } = started.spec;
    const kinds = [...new Set(clones.map(({ sandbox }) => sandbox.kind))].join(" and ");
    const thinking = model && model.provider !== "none" ? `, with ${modelName(model)}` : "";
    console.note(`${started.swarm}: ${plural(clones.length, "clone")} in ${kinds} sandboxes${thinking}`);
    if (args.debug) console.note(`Requests and replies go to ${context.home.logsOf(started.swarm)}/CLONE.debug.log`);
    for (const { name, sandbox } of clones)
      for (const port of sandbox.ports) console.note(`${name} publishes ${describePort(port)}`);
    const ending = args.detach ? background(started, invocation) : foreground(started, invocation, "pause");
    return ending.finally(() => started.client.close());
  },
});

function load(context: Context, file: string | undefined, words: string | undefined, overrides: Overrides) {
  if (file !== undefined && words === undefined) return loadGoalFile(context, file, overrides);
  if (file === undefined && words !== undefined) return goalFromWords(context, words, overrides);
  throw new RoslinError(
    "bad_input",
    'Give a goal file or --goal "what to do", one of the two. `roslin init` writes a file to start from.',
  );
}
