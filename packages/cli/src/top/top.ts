import { emitKeypressEvents, type Key } from "node:readline";
import { type Client, hasCode, hasEnded, messageOf, sleep, unlessAborted } from "@roslin/client";
import type { Console } from "../console.ts";
import { cut } from "../render/width.ts";
import { SwarmList } from "./list.ts";
import { SwarmDetail } from "./swarm.ts";
import type { View } from "./view.ts";

const TICK_MS = 250;
/**
 * Uses the alternate screen, with no cursor and no wrapping. Pastes are bracketed, so that their letters are not taken
 * for keys.
 */
const MODES = { on: "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h", off: "\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l" };

/** Takes over the terminal until the user leaves. With no target it shows the swarms, or the only one that has not ended. */
export async function showTop(
  client: Client,
  console: Console,
  target: { swarm: string; clone: string | null } | null,
  interrupt: AbortSignal,
) {
  const { stdin, stdout } = process;
  const { colors } = console.out;
  const left = new AbortController();
  const leave = () => left.abort();
  const list = new SwarmList(client, colors, leave, (swarm) => void open(swarm, null));
  let view: View = list;
  const open = async (swarm: string, clone: string | null) => {
    const back = () => {
      view.close();
      view = list;
    };
    const opened = await SwarmDetail.open(client.open(swarm), colors, clone, { back, leave }).catch((error) =>
      list.say(messageOf(error)),
    );
    if (opened) view.close();
    view = opened ?? view;
  };
  const live = target ? [target] : (await client.list()).filter(({ status }) => !hasEnded(status));
  if (live[0] && live.length === 1) await open(live[0].swarm, target?.clone ?? null);

  let drawn: string[] = [];
  const draw = () => {
    const size = { columns: stdout.columns || 80, rows: stdout.rows || 24 };
    const rows = view.draw(size);
    const next = Array.from({ length: size.rows }, (_, at) => cut(rows[at] ?? "", size.columns));
    stdout.write(next.map((row, at) => (row === drawn[at] ? "" : `\x1b[${at + 1}H\x1b[2K${row}\x1b[0m`)).join(""));
    drawn = next;
  };
  let isPasting = false;
  const onKey = (text: string | undefined, key: Key) => {
    if (key.name?.startsWith("paste-")) isPasting = key.name === "paste-start";
    else if (key.ctrl && key.name === "c") leave();
    else if (isPasting) view.paste?.(text ?? "");
    else
      view.press(
        text?.length === 1 && text >= "!" && text <= "~" ? text : `${key.ctrl ? "^" : ""}${key.name}`,
        text ?? "",
      );
    if (!isPasting) draw();
  };
  const redraw = () => {
    drawn = [];
    draw();
  };
  const restore = () => stdout.write(MODES.off);
  emitKeypressEvents(stdin, { escapeCodeTimeout: 50 } as never);
  stdin.setRawMode(true).on("keypress", onKey).on("end", leave);
  stdout.on("resize", redraw).write(MODES.on);
  process.once("exit", restore);
  try {
    for (const over = AbortSignal.any([left.signal, interrupt]); !over.aborted; await sleep(TICK_MS, over)) {
      // A broker that is away must not keep the user from leaving.
      await unlessAborted(view.refresh(), over).catch(
        (error) => hasCode(error, "unavailable") || Promise.reject(error),
      );
      draw();
    }
  } finally {
    view.close();
    stdin.off("keypress", onKey).setRawMode(false).pause();
    stdout.off("resize", redraw);
    process.off("exit", restore);
    restore();
  }
}
