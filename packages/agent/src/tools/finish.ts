import { oneLine } from "@roslin/base";
import * as z from "zod/mini";
import { done, end } from "../clone.ts";
import { conclude } from "../conclude.ts";
import { hasUnseenMessage } from "../mail.ts";
import { endTurn } from "../waiting.ts";
import { defineTool } from "./tool.ts";

export const finish = defineTool({
  name: "finish",
  input: z.object({ result: z.string(), failed: z.optional(z.boolean()) }),
  // A model with no tool calling may be held to a grammar of calls, and then this is its only way to speak.
  offered: ({ assignment, model }) => !assignment.spec.isChat || model?.lacksToolCalling === true,
  // A `$ref` would be resolved from the root of the tool's schema, so a result that has one is asked for as text.
  schemas: ({ assignment: { spec } }): Record<string, object> =>
    spec.result && !JSON.stringify(spec.result).includes('"$ref"')
      ? { result: { ...spec.result, $schema: undefined } }
      : {},
  async run(clone, { result, failed }) {
    if (clone.assignment.spec.isChat) {
      clone.log({ type: "text", msg: result });
      return endTurn(clone, clone.prompts.render("turns#listening"));
    }
    if (!failed) return conclude(clone, result, "model");
    if (hasUnseenMessage(clone)) return done(clone.prompts.render("turns#news"));
    return end(clone, { status: "failed", result, reason: `it gave up: ${oneLine(result, 300)}`, checked: false });
  },
});
