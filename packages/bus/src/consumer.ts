import { createInbox, type Msg, type NatsConnection } from "nats";
import { REQUEST_TIMEOUT_MS } from "./connection.ts";
import { request } from "./requests.ts";

export interface StoredMessage {
  sequence: number;
  data: Uint8Array;
}

const BATCH_BYTES = 4 * 1024 * 1024;
const ANSWER_MS = 4000;

/** A short-lived consumer, for reading many messages of a subject. At any fault it gives up, since single gets will do. */
export class Consumer {
  isBroken = false;
  private delivered = 0;

  private constructor(
    private readonly nats: NatsConnection,
    private readonly path: string,
  ) {}

  /** Null if the broker makes none. A consumer needs more of a cluster than a get does. */
  static async open(nats: NatsConnection, stream: string, subject: string, after: number): Promise<Consumer | null> {
    const config = {
      filter_subject: subject,
      deliver_policy: "by_start_sequence",
      opt_start_seq: after + 1,
      ack_policy: "none",
      mem_storage: true,
      num_replicas: 1,
      inactive_threshold: REQUEST_TIMEOUT_MS * 1e6,
    };
    const body = JSON.stringify({ stream_name: stream, config });
    const made = await request(nats, `$JS.API.CONSUMER.CREATE.${stream}`, body, ANSWER_MS).catch(() => null);
    const name = made?.json<{ name?: string }>().name;
    return name ? new Consumer(nats, `${stream}.${name}`) : null;
  }

  /** Some of the messages that it has not given yet, in order and without gaps. */
  pull(): Promise<StoredMessage[]> {
    return new Promise((resolve) => {
      const found: StoredMessage[] = [];
      const end = (isBroken: boolean) => {
        clearTimeout(giveUp);
        inbox.unsubscribe();
        this.isBroken ||= isBroken;
        resolve(found);
      };
      const inbox = this.nats.subscribe(createInbox(), {
        callback: (error, message) => {
          const delivery = !error && deliveryOf(message);
          // A status ends the batch: there are no more messages, or no room for the next.
          if (!delivery) return end(Boolean(error) || ![404, 408, 409].includes(message.headers?.code ?? 0));
          if (delivery.number !== ++this.delivered) return end(true);
          found.push({ sequence: delivery.sequence, data: message.data });
        },
      });
      const giveUp = setTimeout(end, ANSWER_MS, true);
      const pull = JSON.stringify({ batch: 1e6, max_bytes: BATCH_BYTES, no_wait: true });
      this.nats.publish(`$JS.API.CONSUMER.MSG.NEXT.${this.path}`, pull, { reply: inbox.getSubject() });
    });
  }

  close(): void {
    if (!this.nats.isClosed()) this.nats.publish(`$JS.API.CONSUMER.DELETE.${this.path}`, "", { reply: createInbox() });
  }
}

/** Reads `$JS.ACK.[domain.account.]stream.consumer.deliveries.sequence.number.time.pending`. A status has none. */
function deliveryOf(message: Msg): { sequence: number; number: number } | null {
  const tokens = message.reply?.split(".") ?? [];
  if (tokens.length < 9) return null;
  const [sequence = 0, number = 0] = tokens.slice(tokens.length === 9 ? 5 : 7).map(Number);
  return { sequence, number };
}
