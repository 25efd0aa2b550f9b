import type { NatsConnection } from "nats";
import type { Blobs } from "./blobs.ts";
import { addConsumer } from "./consumer.ts";
import { type StreamKind, streamName } from "./stream-config.ts";

const BATCH = 5000;
/** About what the broker's files hold for a message besides its subject and its payload. */
const OVERHEAD_BYTES = 80;

/** The bytes that the broker stores for each swarm, by its key, and how far each stream has been counted. */
export interface Usage {
  bytes: Record<string, number>;
  counted: Partial<Record<StreamKind, number>>;
}

/**
 * JetStream knows the size of a stream, but not of a subject, so the messages' headers are read and added up. `keys` has
 * each swarm's key by its name, which is what a log's subject holds.
 */
export async function measure(
  nats: NatsConnection,
  blobs: Blobs,
  usage: Usage,
  keys: Record<string, string>,
  signal: AbortSignal,
): Promise<boolean> {
  const add = (kind: StreamKind, sequence: number, key: string | undefined, bytes: number) => {
    if (key) usage.bytes[key] = (usage.bytes[key] ?? 0) + bytes;
    usage.counted[kind] = sequence;
  };
  const countStream = async (kind: StreamKind) => {
    for await (const { subject, sequence, bytes } of sizes(nats, kind, usage.counted[kind] ?? 0)) {
      if (signal.aborted) return;
      const owner = subject.split(".")[3] ?? "";
      add(kind, sequence, kind === "logs" ? keys[owner] : owner, bytes + subject.length + OVERHEAD_BYTES);
    }
  };
  const countBlobs = async () => {
    for await (const { key, sequence, size } of blobs.stored(usage.counted.blobs ?? 0)) {
      if (signal.aborted) return;
      add("blobs", sequence, key, size);
    }
  };
  await Promise.all([countBlobs(), ...(["ledger", "journal", "mail", "logs", "terminal"] as const).map(countStream)]);
  return !signal.aborted;
}

async function* sizes(nats: NatsConnection, kind: StreamKind, after: number) {
  const manager = await nats.jetstreamManager({ checkAPI: false });
  const { consumer, pending } = await addConsumer(manager, streamName(kind), after, { headers_only: true });
  try {
    for (let left = pending; left > 0; left -= BATCH)
      for await (const { subject, seq, headers } of await consumer.fetch({
        max_messages: Math.min(left, BATCH),
        expires: 1000,
      }))
        yield { subject, sequence: seq, bytes: Number(headers?.get("Nats-Msg-Size")) };
  } finally {
    consumer.delete().catch(() => {});
  }
}
