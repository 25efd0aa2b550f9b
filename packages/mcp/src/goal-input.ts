import { type AcceptedGoal, type ConfinedClient, type ConfinedGoal, RoslinError, SANDBOX_KINDS } from "@roslin/client";
import * as z from "zod";
import { pairsArg } from "./tool.ts";

const MAX_GOAL_CHARS = 2_000_000;

const text = (description: string) => z.string().max(MAX_GOAL_CHARS).optional().describe(description);

/** The arguments that `validate` and `run` share. */
export const goalArgs = () =>
  z.strictObject({
    file: text("The path of a goal file. Give one of file, yaml and goal"),
    yaml: text("The text of a goal file"),
    goal: text("A goal in plain words, for one clone"),
    workspace: text(
      'The folder to work in: "." for the project itself. Default: the goal\'s, or else a new ./workspace',
    ),
    check: text("The lead's check: a shell command that succeeds when the goal is met"),
    branch: text("Work in copies, and hand the results back as commits on this new git branch"),
    var: pairsArg("Values for the goal's vars"),
    limit: pairsArg('Limits, such as {"usd": 2, "steps": 50, "time": "30m"}'),
    sample: z
      .int()
      .min(1)
      .optional()
      .describe("Run this many items of each list, then pause with a forecast for the rest"),
    agent: text("Another agent to run every clone: claude, codex, opencode or qwen. It has to be installed"),
    model: text("PROVIDER/ID, a profile of the goal, or none. Default: the user's"),
    effort: text("How much models reason: none, low, medium, high or max"),
    sandbox: z.enum(["auto", ...SANDBOX_KINDS]).optional(),
    approve: z
      .union([z.string(), z.array(z.string())])
      .optional()
      .describe('The commands that need the user\'s approval: "always", or patterns such as "rm *"'),
  });

export function acceptGoal(roslin: ConfinedClient, args: z.output<ReturnType<typeof goalArgs>>): Promise<AcceptedGoal> {
  const { file, yaml, goal: words, var: vars = {}, limit: limits, ...options } = args;
  const given: (ConfinedGoal | false)[] = [
    file !== undefined && { file },
    yaml !== undefined && { yaml },
    words !== undefined && { words },
  ];
  const [goal, ...others] = given.filter((each) => each !== false);
  if (!goal || others.length > 0)
    throw new RoslinError(
      "bad_input",
      "Give exactly one of `file`, `yaml` and `goal`. `help` shows how to write a goal.",
    );
  const texts = Object.fromEntries(Object.entries(vars).map(([name, value]) => [name, String(value)]));
  return roslin.accept(goal, { ...options, vars: texts, limits });
}
