import { Emulator, type SwarmHandle, sanitize } from "@roslin/client";
import type { Console } from "./console.ts";
import { paintLine } from "./render/painted.ts";
import { Screen } from "./render/screen.ts";

const MOST_ROWS = 100_000;

/** Prints each command with what its terminal showed in the end, and with `follow` then goes on live. */
export async function replay(
  swarm: SwarmHandle,
  console: Console,
  options: { follow?: boolean; tail?: number; sinceMs: number },
) {
  const { segments, follow } = await swarm.openRecording(options.sinceMs);
  for (const segment of segments.slice(Math.max(0, segments.length - (options.tail ?? Infinity)))) {
    const rows = console.isJson ? [] : await Emulator.paint(segment.text, MOST_ROWS);
    console.result(segment, (colors) =>
      [colors.bold(`$ ${sanitize(segment.command)}`), rows.map((row) => paintLine(row, colors)).join("\n")].filter(
        Boolean,
      ),
    );
  }
  if (!options.follow) return;

  const screen = new Screen(console);
  await follow((frame) => screen.show(frame), console.out.closed);
  screen.endLine();
}
