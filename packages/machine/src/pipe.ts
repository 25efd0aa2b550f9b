import type { ChildProcess } from "node:child_process";
import { type Caller, type Contract, type Failure, type Handlers, RoslinError, toFailure } from "@roslin/protocol";

type Frame =
  { id: number; method: string; request: unknown } | { id: number; result: unknown } | { id: number; failure: Failure };

type End = Pick<ChildProcess, "on" | "connected"> & {
  send?(frame: Frame, done: (error: Error | null) => void): boolean;
};

/**
 * Calls in both directions over the channel between a process and its Node child. When either dies the channel
 * closes, which makes it the child's lifeline too.
 */
export function openPipe<Theirs extends Contract<Theirs>, Ours extends Contract<Ours>>(
  channel: ChildProcess | NodeJS.Process,
  handlers: Handlers<Ours>,
): Caller<Theirs> {
  const end = channel as End;
  const waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  const closed = () => new RoslinError("unavailable", "The process at the other end of the pipe has gone.");
  // A failed send means that the channel has closed, and `disconnect` reports that.
  const send = (frame: Frame) => end.send?.(frame, () => {});
  let nextId = 0;

  end.on("message", async (message) => {
    const frame = message as Frame;
    if ("method" in frame) {
      try {
        send({ id: frame.id, result: (await handlers[frame.method as keyof Ours](frame.request as never)) ?? null });
      } catch (error) {
        send({ id: frame.id, failure: toFailure(error) });
      }
      return;
    }
    const call = waiting.get(frame.id);
    waiting.delete(frame.id);
    if ("failure" in frame) call?.reject(new RoslinError(frame.failure.code, frame.failure.message));
    else call?.resolve(frame.result);
  });
  end.on("disconnect", () => {
    for (const call of waiting.values()) call.reject(closed());
    waiting.clear();
  });

  return ((method: string, request: unknown) =>
    new Promise((resolve, reject) => {
      if (!end.connected) return reject(closed());
      waiting.set(++nextId, { resolve, reject });
      send({ id: nextId, method, request });
    })) as Caller<Theirs>;
}
