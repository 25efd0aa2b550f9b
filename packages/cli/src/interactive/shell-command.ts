import { type Chat, RoslinError } from "@roslin/client";
import type { Console } from "../console.ts";
import { ScreenFilter } from "../render/screen.ts";

const LONGEST_HELD = 4096;

/** Runs a `!command`. Its output is printed in whole lines, because the prompt is redrawn over an unfinished one. */
export async function runShellCommand(
  command: string,
  chat: Chat,
  console: Console,
  signal: AbortSignal,
): Promise<void> {
  if (command === "") throw new RoslinError("bad_input", 'Put a command after the "!", as in: !git status');
  const filter = new ScreenFilter(false);
  let held = "";
  const onOutput = (chunk: string) => {
    const text = held + filter.pass(chunk);
    const end = text.lastIndexOf("\n");
    const isOverlong = text.length - end > LONGEST_HELD;
    if (isOverlong || end >= 0) console.err.print(isOverlong ? text : text.slice(0, end));
    held = isOverlong ? "" : text.slice(end + 1);
  };
  const { exitCode, ending } = await chat.shell(command, { onOutput, signal });
  if (held !== "") console.err.print(held);
  if (exitCode !== 0) console.note(`[${ending}]`);
}
