import { callCodec, subjects } from "@roslin/protocol";
import type { NatsConnection } from "nats";
import { listen, type StopServing } from "./calls.ts";
import { REQUEST_TIMEOUT_MS, retryUnanswered } from "./connection.ts";
import type { StoredMessage } from "./consumer.ts";
import { Stream } from "./streams.ts";

// No permission makes JetStream's API read-only: whoever may make a consumer can have it deliver to any subject, a
// ledger's too. So a watcher has none of that API, and the supervisor reads for it.

/** With one more message of the largest size, a reply is still within the broker's limit. */
const REPLY_BYTES = 256 * 1024;

/** Asks for the messages past `after`, or without it for the last one. */
interface Query {
  subject: string;
  after?: number;
}

export function serveReads(nats: NatsConnection, streams: Stream[]): StopServing {
  return listen(nats, `${subjects.readProxy}.*`, async (kind, payload) => {
    const stream = streams.find((each) => each.kind === kind);
    return callCodec.encode(stream ? await answerQuery(stream, callCodec.decode<Query>(payload).body) : []);
  });
}

async function answerQuery(stream: Stream, { subject, after }: Query): Promise<StoredMessage[]> {
  if (after === undefined) return [(await stream.last(subject)) ?? []].flat();
  const found: StoredMessage[] = [];
  let bytes = 0;
  for await (const stored of stream.read(subject, after)) {
    found.push(stored);
    bytes += stored.data.length + 32;
    if (bytes >= REPLY_BYTES) break;
  }
  return found;
}

/** A stream that is read through the supervisor. */
export class ProxiedStream extends Stream {
  override readonly isReadOnly = true;

  override async last(subject: string): Promise<StoredMessage | null> {
    return (await this.query({ subject }))[0] ?? null;
  }

  protected override async *catchUp(subject: string, after: number): AsyncGenerator<StoredMessage> {
    for (let at: number | undefined = after; at !== undefined; ) {
      const found: StoredMessage[] = await this.query({ subject, after: at });
      yield* found;
      at = found.at(-1)?.sequence;
    }
  }

  protected override async *consume(): AsyncGenerator<StoredMessage> {}

  private query(query: Query): Promise<StoredMessage[]> {
    return retryUnanswered("the supervisor", async () => {
      const subject = `${subjects.readProxy}.${this.kind}`;
      const reply = await this.nats.request(subject, callCodec.encode(query), { timeout: REQUEST_TIMEOUT_MS });
      return callCodec.decode<StoredMessage[]>(reply.data).body;
    });
  }
}
