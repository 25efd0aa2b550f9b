import { listNames, oneLine } from "@roslin/protocol";
import * as z from "zod/mini";
import { done, intend } from "../clone.ts";
import { readMail } from "../mail.ts";
import { defineTool } from "./tool.ts";

export const send = defineTool({
  name: "send",
  input: z.object({ to: z.string(), text: z.string() }),
  offered: ({ brief }) => !brief.isAlone,
  async run(clone, { to, text }) {
    // An outcome that is still in the mailbox would later be taken for that of a round which this message opens.
    const mail = clone.journal.state.intent === null && (await readMail(clone));
    if (mail) return mail;
    const { id } = await intend(clone);
    const result = await clone.send(id, to, text);
    if (result.type === "refused") {
      const refusal = clone.voice.say(`tools/send#${result.why}`, { to, names: listNames(result.names, 50) });
      clone.log({ type: "notice", level: "warn", msg: refusal });
      return done(refusal);
    }
    clone.log({ type: "tool", msg: `send to ${to}: ${oneLine(text, 200)}`, fields: { tool: "send", to } });
    return done(clone.voice.say("tools/send#sent", { to, ...result }), {
      sentTo: to,
      ...(clone.journal.state.children.has(to) && { child: to }),
    });
  },
});
