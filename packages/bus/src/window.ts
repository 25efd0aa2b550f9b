import { decode, encode, subjects } from "@roslin/protocol";
import type { NatsConnection } from "nats";
import { listen, type StopServing } from "./calls.ts";
import { persist, REQUEST_TIMEOUT_MS } from "./connection.ts";
import { request } from "./requests.ts";
import { type Stored, Stream } from "./streams.ts";

// No permission makes JetStream's API read-only: whoever may make a consumer can have it deliver to any subject, a
// ledger's too. So a watcher has none of that API, and the supervisor reads for it.

/** With one more message of the largest size, a reply is still within the broker's limit. */
const REPLY_BYTES = 256 * 1024;

/** With no `after`, it asks for the last message. */
interface Query {
  subject: string;
  after?: number;
}

export function serveWindow(nats: NatsConnection, streams: Stream[]): StopServing {
  return listen(nats, `${subjects.window}.*`, async (kind, payload) => {
    const stream = streams.find((each) => each.kind === kind);
    return encode(stream ? await look(stream, decode<Query>(payload)) : []);
  });
}

async function look(stream: Stream, { subject, after }: Query): Promise<Stored[]> {
  if (after === undefined) return [(await stream.last(subject)) ?? []].flat();
  const found: Stored[] = [];
  let bytes = 0;
  for await (const stored of stream.read(subject, after)) {
    found.push(stored);
    bytes += stored.data.length + 32;
    if (bytes >= REPLY_BYTES) break;
  }
  return found;
}

/** A stream as a watcher reads it. */
export class WatchedStream extends Stream {
  override async last(subject: string): Promise<Stored | null> {
    return (await this.query({ subject }))[0] ?? null;
  }

  protected override async *catchUp(subject: string, after: number): AsyncGenerator<Stored> {
    for (let at: number | undefined = after; at !== undefined; ) {
      const found: Stored[] = await this.query({ subject, after: at });
      yield* found;
      at = found.at(-1)?.sequence;
    }
  }

  protected override async *consume(): AsyncGenerator<Stored> {}

  private query(query: Query): Promise<Stored[]> {
    return persist("the supervisor", async () => {
      const reply = await request(this.nats, `${subjects.window}.${this.kind}`, encode(query), REQUEST_TIMEOUT_MS);
      return decode<Stored[]>(reply.data);
    });
  }
}
