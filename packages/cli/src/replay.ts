import { type Client, Emulator, isAtRest, readRecording, sanitize, type Target } from "@roslin/client";
import type { Console } from "./console.ts";
import { paintLine } from "./render/painted.ts";
import { Screen } from "./render/screen.ts";

const MOST_ROWS = 100_000;

/** Prints each command with what its terminal showed in the end, and with `follow` then goes on live. */
export async function replay(
  client: Client,
  console: Console,
  target: Target,
  options: { follow?: boolean; tail?: number; sinceMs: number },
) {
  const { out } = console;
  const { key, clone, stretches, rest } = await readRecording(client, target, options.sinceMs);
  for (const stretch of stretches.slice(Math.max(0, stretches.length - (options.tail ?? Infinity)))) {
    const rows = console.isJson ? [] : await Emulator.paint(stretch.text, MOST_ROWS);
    console.result(stretch, (colors) =>
      [colors.bold(`$ ${sanitize(stretch.command)}`), rows.map((row) => paintLine(row, colors)).join("\n")].filter(
        Boolean,
      ),
    );
  }
  if (!options.follow) return;

  const over = new AbortController();
  const screen = new Screen(console);
  const show = async () => {
    for await (const frame of rest.read(over.signal)) screen.show(frame);
  };
  await Promise.all([
    client.stateWhen(key, (state) => isAtRest(state, clone), out.closed).finally(() => over.abort()),
    show(),
  ]);
  screen.endLine();
}
