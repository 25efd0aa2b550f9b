import { clip, type Failure, RoslinError, toFailure } from "@roslin/base";
import { type Caller, type Contract, callCodec, type Handlers } from "@roslin/protocol";
import type { NatsConnection } from "nats";
import type { Blobs } from "./blobs.ts";
import { REQUEST_TIMEOUT_MS, retryUnanswered } from "./connection.ts";

const MAX_FAILURE_CHARS = 10_000;

type Reply = { result: unknown } | { failure: Failure } | { isNotReady: true };

/** A handler is making progress, and has had no effect yet. The caller asks again, for as long as it is told this. */
export class NotReady extends RoslinError {
  constructor(message: string) {
    super("unavailable", message);
  }
}

/** Stops taking requests, and resolves when those under way have been answered. */
export type StopServing = () => Promise<void>;

export function caller<T extends Contract<T>>(
  nats: NatsConnection,
  blobs: Blobs,
  subject: string,
  retryForMs?: number,
): Caller<T> {
  const send = async (method: string, body: unknown) => {
    const payload = await blobs.wrapCall(body);
    const message = await nats.request(`${subject}.${method}`, payload, { timeout: REQUEST_TIMEOUT_MS });
    const { value: reply } = await blobs.unwrap<Reply>(callCodec, message.data);
    for (const each of [payload, message.data]) await blobs.drop(each).catch(() => {});
    if ("failure" in reply) throw new RoslinError(reply.failure.code, reply.failure.message);
    return reply;
  };
  const who = `the ${subject.split(".").slice(2).join(" ")}`;
  return (async (method, body) => {
    for (;;) {
      const reply = await retryUnanswered(who, () => send(method, body), retryForMs);
      if (!("isNotReady" in reply)) return reply.result;
    }
  }) as Caller<T>;
}

export function serve<T extends Contract<T>>(
  nats: NatsConnection,
  blobs: Blobs,
  subject: string,
  handlers: Handlers<T>,
  admit?: () => Promise<void>,
) {
  const answer = async (method: string, payload: Uint8Array): Promise<Reply> => {
    try {
      if (!Object.hasOwn(handlers, method)) throw new RoslinError("not_found", `${subject} has no call "${method}".`);
      await admit?.();
      return { result: await handlers[method as keyof T]((await blobs.unwrap<never>(callCodec, payload)).value) };
    } catch (error) {
      if (error instanceof NotReady) return { isNotReady: true };
      const { code, message } = toFailure(error);
      return { failure: { code, message: clip(message, MAX_FAILURE_CHARS) } };
    }
  };
  return listen(nats, `${subject}.*`, async (method, payload) => blobs.wrapCall(await answer(method, payload)));
}

/** Answers requests to `pattern`, many at a time. `respond` is given the last token of the subject. */
export function listen(
  nats: NatsConnection,
  pattern: string,
  respond: (token: string, payload: Uint8Array) => Promise<Uint8Array>,
): StopServing {
  const inFlight = new Set<Promise<unknown>>();
  const subscription = nats.subscribe(pattern, {
    callback(error, message) {
      if (error) return;
      const work = respond(message.subject.slice(message.subject.lastIndexOf(".") + 1), message.data)
        .then((reply) => message.respond(reply))
        // The connection has gone, and the caller will repeat its request.
        .catch(() => {})
        .finally(() => inFlight.delete(work));
      inFlight.add(work);
    },
  });
  return async () => {
    subscription.unsubscribe();
    await Promise.all(inFlight);
  };
}
