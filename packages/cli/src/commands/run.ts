import {
  clonesAndPatterns,
  DEFAULT_BUDGET,
  listNames,
  modelName,
  plural,
  RoslinError,
  type Run,
  type SwarmSummary,
} from "@roslin/client";
import { defineCommand, type Invocation, textOption } from "../command.ts";
import { background, foreground } from "../foreground.ts";
import { describePort } from "../render/swarm.ts";
import { DETACH, goalOptions, RUN_OPTIONS } from "./goal-options.ts";
import { withLocalModelOffer } from "./local-model.ts";

export const run = defineCommand({
  usage: "run [file]",
  describe: "Run a swarm and stream it",
  args: {
    file: { type: "string", describe: "A goal file, an export, or the settings of an earlier agent" },
    goal: textOption("A goal in words, instead of a file"),
    name: textOption("The swarm's name"),
    ...RUN_OPTIONS,
    detach: DETACH,
  },

  async run(args, invocation) {
    const { roslin, console } = invocation;
    const goal = chooseGoal(args.file, args.goal);
    invocation.interrupts.catchHangUp();
    const run = await withLocalModelOffer(console, goalOptions(args), (options) => roslin.startRun(goal, options));
    // The swarm is under way, so from here on an interrupt has to pause it in order.
    if (!args.detach) invocation.interrupts.catch();
    if (run.isNew) {
      await pointOutPaused(run, invocation);
      introduce(run, invocation);
    }
    return args.detach ? background(run, invocation) : foreground(run, invocation, "pause");
  },
});

function introduce({ swarm, spec, isHosted }: Run, { roslin, console }: Invocation): void {
  const { model, debug } = spec;
  const clones = clonesAndPatterns(spec).filter(({ lists }) => !lists);
  const kinds = [...new Set(clones.map(({ sandbox }) => sandbox.kind))].join(" and ");
  const withModel = model && model.provider !== "none" ? `, with ${modelName(model)}` : "";
  const where = isHosted ? `in ${kinds} sandboxes` : "on the cluster";
  console.note(`${swarm}: ${describeSize(spec)} ${where}${withModel}`);
  const usesModel = clones.some(
    (clone) => (clone.model ?? model)?.provider !== "none" && (clone.model || model || !isHosted),
  );
  if (spec.hasDefaultBudget && usesModel) console.note(describeDefaultBudget(spec, isHosted));
  if (isHosted && clones.some(({ on }) => on.length > 0))
    console.warn("`on` chooses among a cluster's workers, and this swarm runs on this machine alone.");
  if (debug) console.note(`Requests and replies go to ${roslin.context.home.logsOf(swarm)}/CLONE.debug.log`);
  for (const { name, sandbox } of clones)
    for (const port of sandbox.ports) console.note(`${name} publishes ${describePort(port)}`);
}

/** The size of a list is not known before it is read, or before `only_new` has been applied to it. */
function describeSize({ clones, groups = [] }: Run["spec"]): string {
  const open = groups.filter(({ patterns, onlyNew }) => patterns || onlyNew).map(({ name }) => name);
  const count = clones.filter(({ lists, member }) => !lists && !open.includes(member?.group ?? "")).length;
  const parts = [count > 0 && plural(count, "clone"), open.length > 0 && `the clones of ${listNames(open)}`];
  return parts.filter(Boolean).join(" and ");
}

/** A cluster's workers choose and price its models, so there the choice is made at the first request. */
function describeDefaultBudget({ limits: { usd } }: Run["spec"], isHosted: boolean): string {
  const tokens = `${DEFAULT_BUDGET.tokens / 1e6}M tokens`;
  if (usd === null)
    return `Budget: ${tokens}, as a model is free or has no known price. Change it with --limit tokens=N`;
  return `Budget: $${usd}${isHosted ? "" : `, or ${tokens} if a model is free or has no known price`}. Change it with --limit usd=N`;
}

async function pointOutPaused({ spec, swarm: own }: Run, { roslin, console }: Invocation): Promise<void> {
  const { file, digest } = spec.origin;
  const isSame = (other: SwarmSummary) => other.digest === digest || (file !== null && other.file === file);
  const paused = (await roslin.list()).find(
    (other) => other.swarm !== own && other.status === "paused" && isSame(other),
  );
  if (paused)
    console.warn(
      `${paused.swarm} is paused with the same goal, and this starts afresh. To go on with that one instead: roslin resume ${paused.swarm}`,
    );
}

function chooseGoal(file: string | undefined, words: string | undefined): string | { file: string } {
  if (file !== undefined && words === undefined) return { file };
  if (file === undefined && words !== undefined) return words;
  throw new RoslinError(
    "bad_input",
    'Give a goal file or --goal "what to do", one of the two. `roslin init` writes a file to start from.',
  );
}
