import * as z from "zod/mini";
import { done, intend } from "../clone.ts";
import { defineTool } from "./tool.ts";

export const reset = defineTool({
  name: "reset",
  input: z.object({}),
  // A model with no tool calling would use it whenever anything fails.
  offered: ({ model }) => !model?.lacksToolCalling,
  propose: () => ({ action: "reset its sandbox", text: "", command: "reset" }),
  async run(clone) {
    const { id } = intend(clone);
    clone.log({ type: "tool", msg: "reset the sandbox", fields: { tool: "reset" } });
    await clone.sandbox("renew", { id });
    return done(clone.prompts.render("tools/reset#done", { setup: clone.assignment.spec.setup.join("\n") }));
  },
});
