import type { ChildProcess } from "node:child_process";
import { type Failure, RoslinError, toFailure } from "@roslin/base";
import type { Caller, Contract, Handlers } from "@roslin/protocol";

/** A call with no `id` wants no answer. */
export type PipeMessage =
  | { id?: number; method: string; request: unknown }
  | { id: number; result: unknown }
  | { id: number; failure: Failure };

/** Carries messages in order, in both directions, until it closes. */
export interface Channel {
  isOpen(): boolean;
  send(message: PipeMessage): void;
  listen(onMessage: (message: PipeMessage) => void, onClose: () => void): void;
}

export interface Pipe<T extends Contract<T>> {
  call: Caller<T>;
  /** A call whose answer, or failure, is not wanted. */
  notify<Method extends keyof T & string>(method: Method, request: Parameters<T[Method]>[0]): void;
}

/** Makes calls in both directions between a process and its child. The channel closes when either of them dies. */
export function openPipe<Theirs extends Contract<Theirs>, Ours extends Contract<Ours>>(
  channel: Channel,
  handlers: Handlers<Ours>,
): Pipe<Theirs> {
  const waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  const closed = () => new RoslinError("unavailable", "The process at the other end of the pipe has exited.");
  let nextId = 0;

  const answer = async ({ id, method, request }: Extract<PipeMessage, { method: string }>) => {
    try {
      const result = (await handlers[method as keyof Ours](request as never)) ?? null;
      if (id !== undefined) channel.send({ id, result });
    } catch (error) {
      if (id !== undefined) channel.send({ id, failure: toFailure(error) });
    }
  };
  channel.listen(
    (message) => {
      if ("method" in message) return void answer(message);
      const call = waiting.get(message.id);
      waiting.delete(message.id);
      if ("failure" in message) call?.reject(new RoslinError(message.failure.code, message.failure.message));
      else call?.resolve(message.result);
    },
    () => {
      for (const call of waiting.values()) call.reject(closed());
      waiting.clear();
    },
  );

  const call = (method: string, request: unknown) =>
    new Promise((resolve, reject) => {
      if (!channel.isOpen()) return reject(closed());
      waiting.set(++nextId, { resolve, reject });
      channel.send({ id: nextId, method, request });
    });
  return { call: call as Caller<Theirs>, notify: (method, request) => channel.send({ method, request }) };
}

/** Node's own channel, from either end. */
export function ipcChannel(process: ChildProcess | NodeJS.Process): Channel {
  const end = process as Pick<ChildProcess, "on" | "connected"> & {
    send?(message: PipeMessage, done: () => void): boolean;
  };
  return {
    isOpen: () => end.connected,
    // A failed send means that the channel has closed, and `disconnect` reports that.
    send: (message) => end.send?.(message, () => {}),
    listen(onMessage, onClose) {
      end.on("message", (message) => onMessage(message as PipeMessage));
      end.on("disconnect", onClose);
    },
  };
}
