import { sanitize } from "@roslin/client";
import { defineCommand, REQUIRED, textOption } from "../command.ts";
import { GOAL_OPTIONS } from "./goal-options.ts";

export const importCommand = defineCommand({
  usage: "import <file>",
  describe: "Store an export here, ready to be resumed",
  args: {
    file: REQUIRED,
    name: textOption("Default: the name that it had, if that is free"),
    workspace: GOAL_OPTIONS.workspace,
    sandbox: GOAL_OPTIONS.sandbox,
  },
  async run({ file, name, workspace, sandbox }, { roslin, console }) {
    const view = await (await roslin.load(file, { name, workspace, sandbox })).status();
    const next = view.resume ? `To go on: ${view.resume}` : `It had ${view.status}.`;
    console.result(view, () => [sanitize(`Imported ${view.swarm}, which works in ${view.workspace}. ${next}`)]);
  },
});
