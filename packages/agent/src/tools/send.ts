import { oneLine } from "@roslin/base";
import * as z from "zod/mini";
import { optIn } from "../approval/consent.ts";
import { done, intend } from "../clone.ts";
import { readMail } from "../mail.ts";
import { undeliverable } from "../questions.ts";
import { defineTool } from "./tool.ts";

export const send = defineTool({
  name: "send",
  input: z.object({ to: z.string(), text: z.string() }),
  offered: ({ assignment }) => !assignment.isAlone,
  propose: (_, { to, text }) => optIn("send", `${to} ${text}`, to),
  async run(clone, { to, text }) {
    // An outcome that is still in the mailbox would later be taken for that of a round which this message opens.
    const mail = clone.journal.state.intent === null && (await readMail(clone));
    if (mail) return mail;
    const { id } = intend(clone);
    const result = await clone.swarm("send", { id, to, text, seen: clone.journal.state.seen });
    if (result.type === "refused") return undeliverable(clone, to, result);
    clone.log({ type: "tool", msg: `send to ${to}: ${oneLine(text, 200)}`, fields: { tool: "send", to } });
    // A lead can reopen a clone that is not its child, and then waits for that one too.
    const { children } = clone.journal.state;
    const isAwaited = result.reopened || children.has(to);
    return done(clone.prompts.render("tools/send#sent", { to, ...result }), { kind: "sent", to, isAwaited });
  },
});
