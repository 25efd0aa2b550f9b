import type { Session } from "@roslin/daemon";
import type { Target, TerminalFrame } from "@roslin/protocol";
import { isAtRest } from "@roslin/state";
import { defaultClone } from "./attachment.ts";

/** What a clone's terminals have shown so far, escape codes and all. A segment ends where another terminal speaks. */
export async function openRecording(session: Session, target: Target, sinceMs = 0) {
  const { key, clone: named } = await session.call("find", target);
  const clone = named ?? defaultClone(await session.state(key)).spec.name;
  const recording = session.bus.recording(key, clone);
  const segments: TerminalFrame[] = [];
  for await (const { terminal, command, text, atMs } of recording.read()) {
    const last = segments.at(-1);
    if (last?.terminal === terminal) last.text += text;
    else if (atMs >= sinceMs) segments.push({ terminal, command, text });
  }
  return {
    segments,

    /** Passes on the frames that come after the segments, until the clone ends or pauses. */
    async follow(onFrame: (frame: TerminalFrame) => void, signal: AbortSignal): Promise<void> {
      const over = new AbortController();
      const read = async () => {
        for await (const frame of recording.read(over.signal)) onFrame(frame);
      };
      await Promise.all([
        session.stateWhen(key, (state) => isAtRest(state, clone), signal).finally(() => over.abort()),
        read(),
      ]);
    },
  };
}
