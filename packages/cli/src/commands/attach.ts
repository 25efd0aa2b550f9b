import { type Attachment, sleep } from "@roslin/client";
import { defineCommand, TARGET } from "../command.ts";
import { Screen } from "../render/screen.ts";

const CTRL = { bracket: "\x1d", c: "\x03" };
const RETRY_MS = 200;

export const attach = defineCommand({
  usage: "attach <target>",
  describe: "Watch a clone's terminal, and type to it unseen by its model",
  args: {
    target: TARGET,
    job: { type: "number", requiresArg: true, describe: "Only this job's terminal" },
    watch: { type: "boolean", describe: "Only watch, and send no keys" },
  },
  async run({ target, job, watch }, { roslin, console, interrupts }) {
    const attachment = await roslin.open(target).openTerminal(job);
    const leaving = new AbortController();
    interrupts.catch().addEventListener("abort", () => leaving.abort());
    console.out.closed.addEventListener("abort", () => leaving.abort());
    const hasKeys = !watch && console.isAttended;
    const how = hasKeys ? "Your keys go to its command, unseen by its model. Ctrl-] leaves." : "Ctrl-C leaves.";
    console.note(`Attached to ${attachment.swarm}/${attachment.clone}.\n${how}`);
    if (hasKeys) sendKeys(attachment, leaving);
    else if (!watch && !console.stdin.isTTY) void sendInput(console.stdin, attachment, leaving);

    const screen = new Screen(console);
    for await (const frame of attachment.frames(leaving.signal)) screen.show(frame);
    screen.endLine();
    if (hasKeys) process.stdin.setRawMode(false);
    console.note(leaving.signal.aborted ? "Detached." : `${attachment.clone} has ended or paused.`);
  },
});

/** Ctrl-C goes to the clone's command while one runs, and otherwise detaches. */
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

/**
 * Types piped input as soon as a command is there to take it, and detaches at its end. With no input, it only watches.
 */
async function sendInput(stdin: NodeJS.ReadStream, attachment: Attachment, leaving: AbortController): Promise<void> {
  let hasTyped = false;
  for await (const keys of stdin.setEncoding("utf8")) {
    while (!leaving.signal.aborted && !(await attachment.press(keys))) await sleep(RETRY_MS);
    hasTyped = true;
  }
  if (hasTyped) leaving.abort();
}
