import { listNames, oneLine } from "@roslin/base";
import type { JournalEvent, Misaddressed } from "@roslin/protocol";
import * as z from "zod/mini";
import { type Clone, done, intend } from "../clone.ts";
import { readMail } from "../mail.ts";
import { defineTool } from "./tool.ts";

export const send = defineTool({
  name: "send",
  input: z.object({ to: z.string(), text: z.string() }),
  offered: ({ assignment }) => !assignment.isAlone,
  subjects: ({ to, text }) => [`${to} ${text}`, to],
  async run(clone, { to, text }) {
    // An outcome that is still in the mailbox would later be taken for that of a round which this message opens.
    const mail = clone.journal.state.intent === null && (await readMail(clone));
    if (mail) return mail;
    const { id } = intend(clone);
    const result = await clone.swarm("send", { id, to, text, seen: clone.journal.state.seen });
    if (result.type === "refused") return misaddressed(clone, to, result);
    clone.log({ type: "tool", msg: `send to ${to}: ${oneLine(text, 200)}`, fields: { tool: "send", to } });
    // A lead can send back a clone that is not its child.
    const { children } = clone.journal.state;
    const isAwaited = result.reopened || children.has(to);
    return done(clone.prompts.render("tools/send#sent", { to, ...result }), { kind: "sent", to, isAwaited });
  },
});

export function misaddressed(clone: Clone, to: string, { why, names }: Misaddressed): JournalEvent {
  const refusal = clone.prompts.render(`addresses#${why}`, { to, names: listNames(names, 50) });
  clone.log({ type: "notice", level: "warn", msg: refusal });
  return done(refusal);
}
