import { Attachment, parseTarget, sleep } from "@roslin/client";
import { defineCommand, EXIT, TARGET, withClient } from "../command.ts";
import { catchInterrupts } from "../interrupt.ts";
import { Screen } from "../render/screen.ts";

const CTRL = { bracket: "\x1d", c: "\x03" };
const RETRY_MS = 200;

export const attach = defineCommand({
  usage: "attach <target>",
  describe: "Watch a clone's terminal, and type to it unseen by its model",
  options: (yargs) =>
    yargs.positional("target", TARGET).options({
      job: { type: "number", requiresArg: true, describe: "Only this job's terminal" },
      watch: { type: "boolean", describe: "Only watch, and send no keys" },
    }),
  run: ({ target, job, watch }, { context, console }) =>
    withClient(context, async (client) => {
      const attachment = await Attachment.open(client, parseTarget(target), job);
      const leaving = new AbortController();
      catchInterrupts().signal.addEventListener("abort", () => leaving.abort());
      console.out.closed.addEventListener("abort", () => leaving.abort());
      const hasKeys = !watch && console.isAttended;
      const how = hasKeys ? "Your keys go to its command, unseen by its model. Ctrl-] leaves." : "Ctrl-C leaves.";
      console.note(`Attached to ${attachment.swarm}/${attachment.clone}.\n${how}`);
      if (hasKeys) sendKeys(attachment, leaving);
      else if (!watch && !process.stdin.isTTY) void sendInput(attachment, leaving);

      const screen = new Screen(console);
      for await (const frame of attachment.frames(leaving.signal)) screen.show(frame);
      screen.endLine();
      if (hasKeys) process.stdin.setRawMode(false);
      console.note(leaving.signal.aborted ? "Detached." : `${attachment.clone} has ended or paused.`);
      return EXIT.succeeded;
    }),
});

/** Ctrl-C is the command's while there is one, and otherwise leaves. */
function sendKeys(attachment: Attachment, leaving: AbortController): void {
  process.stdin
    .setRawMode(true)
    .setEncoding("utf8")
    .on("data", async (chunk: string) => {
      const [keys = "", ...afterLeaving] = chunk.split(CTRL.bracket);
      const wasTaken = keys !== "" && (await attachment.press(keys));
      if (afterLeaving.length > 0 || (!wasTaken && keys.includes(CTRL.c))) leaving.abort();
    });
}

/** Piped input is typed as soon as a command is there for it, and its end leaves. With no input, it only watches. */
async function sendInput(attachment: Attachment, leaving: AbortController): Promise<void> {
  let hasTyped = false;
  for await (const keys of process.stdin.setEncoding("utf8")) {
    while (!leaving.signal.aborted && !(await attachment.press(keys))) await sleep(RETRY_MS);
    hasTyped = true;
  }
  if (hasTyped) leaving.abort();
}
