import { oneLine } from "@roslin/protocol";
import * as z from "zod/mini";
import { done, end } from "../clone.ts";
import { conclude } from "../conclude.ts";
import { hasUnseenMessage } from "../mail.ts";
import { endTurn } from "../waiting.ts";
import { defineTool } from "./tool.ts";

export const finish = defineTool({
  name: "finish",
  input: z.object({ result: z.string(), failed: z.optional(z.boolean()) }),
  // A simple model may be held to writing calls, and then this is its only way to speak.
  offered: ({ brief, model }) => !brief.spec.stays || model?.isSimple === true,
  async run(clone, { result, failed }) {
    if (clone.brief.spec.stays) {
      clone.log({ type: "text", msg: result });
      return endTurn(clone, clone.voice.say("turns#listening"));
    }
    if (!failed) return conclude(clone, result, "model");
    if (await hasUnseenMessage(clone)) return done(clone.voice.say("turns#news"));
    return end(clone, { status: "failed", result, reason: `it gave up: ${oneLine(result, 300)}`, checked: false });
  },
});
