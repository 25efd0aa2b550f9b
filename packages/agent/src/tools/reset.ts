import * as z from "zod/mini";
import { withoutConsent } from "../approval/consent.ts";
import { done, intend } from "../clone.ts";
import { defineTool } from "./tool.ts";

export const reset = defineTool({
  name: "reset",
  input: z.object({}),
  // A simple model reaches for it whenever anything fails.
  offered: ({ model }) => !model?.isSimple,
  async run(clone) {
    const instead = await withoutConsent(clone, { action: "reset its sandbox", text: "" }, "reset");
    if (instead) return instead;
    const { id } = intend(clone);
    clone.log({ type: "tool", msg: "reset the sandbox", fields: { tool: "reset" } });
    await clone.sandbox("renew", { id });
    return done(clone.prompts.render("tools/reset#done", { setup: clone.assignment.spec.setup.join("\n") }));
  },
});
