import { listNames, modelName, namesAtStart } from "@roslin/client";
import { acceptGoal, goalArgs } from "../goal-input.ts";
import { defineTool } from "../tool.ts";

export const validate = defineTool({
  name: "validate",
  description:
    "Check a goal, and that this server allows all that it asks for. It starts nothing and costs nothing. An error gives the line, the cause and the fix.",
  input: goalArgs,
  effect: "reads",
  async run(args, { roslin }) {
    const { spec, warnings } = await acceptGoal(roslin, args);
    const { workspace, model, limits } = spec;
    const names = namesAtStart(spec);
    return {
      valid: true,
      total: names.length,
      clones: listNames(names),
      workspace: { path: workspace.path, mode: workspace.mode, branch: workspace.branch, check: workspace.check },
      model: model ? modelName(model) : "the user's",
      limits: { usd: limits.usd, tokens: limits.tokens, steps: limits.steps },
      warnings,
    };
  },
});
