import { AckPolicy, type ConsumerConfig, DeliverPolicy, type JetStreamManager, type NatsConnection, nanos } from "nats";
import { REQUEST_TIMEOUT_MS } from "./connection.ts";

/**
 * Records are at most 256 KB, so this bounds the bytes too. A limit in bytes would stall on nats-server 2.9, which does
 * not tell the client how much of a batch's limit is left over.
 */
const BUFFER_MESSAGES = 100;
const ANSWER_MS = 4000;
/** A subject that has had no message for this long is quiet. */
export const QUIET_MS = 500;

export interface StoredMessage {
  sequence: number;
  data: Uint8Array;
}

/**
 * Reads messages past `after` through a short-lived consumer, in order and without gaps. It ends at the newest, or with
 * `signal` when the subject goes quiet. It also ends at any fault, silently: the caller goes on with single gets, which
 * need less of a cluster than a consumer does.
 */
export async function* consume(
  nats: NatsConnection,
  stream: string,
  subject: string,
  after: number,
  signal?: AbortSignal,
): AsyncGenerator<StoredMessage> {
  const opened = signal?.aborted ? null : await open(nats, stream, subject, after).catch(() => null);
  if (!opened) return;
  const { consumer, messages, pending } = opened;
  const stop = () => messages.stop();
  // This also stops the consumer of a reader that has gone away without closing the generator.
  const silence = setTimeout(stop, signal ? QUIET_MS : ANSWER_MS);
  signal?.addEventListener("abort", stop);
  try {
    if (signal ? signal.aborted : pending === 0) return;
    let delivered = 0;
    for await (const { info, data } of messages) {
      if (info.deliverySequence !== ++delivered) return;
      silence.refresh();
      yield { sequence: info.streamSequence, data };
      if (!signal && info.pending === 0) return;
    }
  } catch {
    // The caller goes on from the last message that it was given.
  } finally {
    clearTimeout(silence);
    signal?.removeEventListener("abort", stop);
    stop();
    consumer.delete().catch(() => {});
  }
}

/** A consumer of the messages past `after`, which the broker keeps only in memory and deletes once it is unused. */
export async function addConsumer(
  manager: JetStreamManager,
  stream: string,
  after: number,
  config: Partial<ConsumerConfig>,
) {
  const info = await manager.consumers.add(stream, {
    ...config,
    deliver_policy: DeliverPolicy.StartSequence,
    opt_start_seq: after + 1,
    ack_policy: AckPolicy.None,
    mem_storage: true,
    num_replicas: 1,
    inactive_threshold: nanos(REQUEST_TIMEOUT_MS),
  });
  return { consumer: manager.jetstream().consumers.getPullConsumerFor(info), pending: info.num_pending };
}

async function open(nats: NatsConnection, stream: string, subject: string, after: number) {
  const manager = await nats.jetstreamManager({ checkAPI: false, timeout: ANSWER_MS });
  const { consumer, pending } = await addConsumer(manager, stream, after, { filter_subject: subject });
  const messages = await consumer.consume({ max_messages: BUFFER_MESSAGES, abort_on_missing_resource: true });
  return { consumer, messages, pending };
}
