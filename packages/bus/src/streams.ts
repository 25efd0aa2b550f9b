import { messageOf, Notifier } from "@roslin/base";
import { subjects } from "@roslin/protocol";
import { headers, type Msg, type NatsConnection } from "nats";
import { NO_STREAM, refusalOf, retryUnanswered, WRONG_LAST_SEQUENCE } from "./connection.ts";
import { consume, QUIET_MS, type StoredMessage } from "./consumer.ts";
import {
  configChanges,
  isAnnounced,
  type StreamConfig,
  type StreamKind,
  streamName,
  wantedConfig,
} from "./stream-config.ts";

const NO_MESSAGE = 10037;

/** Up to this many messages are fetched one by one. For more, a consumer is worth creating. */
const SINGLE_GETS = 24;

/** A follower looks again this often, in case it missed an announcement. */
const POLL_MS = 2000;
const FIRST_RETRY_MS = 2;
/** A request to a leader that has died gets no answer, and the sooner it is repeated the sooner work goes on. */
const ANSWER_MS = 4000;

type Answer<T> = T & { error?: { code: number; err_code: number; description: string } };

/** One JetStream stream, addressed by subject. */
export class Stream {
  readonly name: string;
  readonly isReadOnly: boolean = false;

  constructor(
    protected readonly nats: NatsConnection,
    readonly kind: StreamKind,
  ) {
    this.name = streamName(kind);
  }

  /** Creates the stream if it is missing. Returns the configuration of one that existed, and otherwise null. */
  async ensure(replicas: number): Promise<StreamConfig | null> {
    const info = await this.api<{ config: StreamConfig }>(`STREAM.INFO.${this.name}`, {}, NO_STREAM);
    if (!info) await this.api(`STREAM.CREATE.${this.name}`, wantedConfig(this.kind, replicas));
    return info?.config ?? null;
  }

  /**
   * Creates the stream, or updates an existing one to the wanted configuration. Each setting is tried once and on its
   * own, because a server may refuse one, as 2.9 does `republish`. Returns a warning for each that stays as it was.
   */
  async configure(replicas: number): Promise<string[]> {
    let config = await this.ensure(replicas);
    if (!config) return [];
    const warnings: string[] = [];
    for (const [setting, value] of configChanges(config, wantedConfig(this.kind, replicas))) {
      const changed: StreamConfig = { ...config, [setting]: value };
      try {
        await this.ask(`$JS.API.STREAM.UPDATE.${this.name}`, JSON.stringify(changed));
        config = changed;
      } catch (error) {
        warnings.push(`The setting ${setting} of the stream ${this.name} could not be updated. ${messageOf(error)}`);
      }
    }
    return warnings;
  }

  /**
   * Stores a message and returns its sequence. With `after`, the subject's last message must be that one (0: there must
   * be none), or else nothing is stored and the answer is null. Repeats of one `id` within two minutes are dropped.
   */
  async append(subject: string, data: Uint8Array, guard: { after: number } | { id: string }): Promise<number | null> {
    const head = headers();
    if ("after" in guard) head.set("Nats-Expected-Last-Subject-Sequence", String(guard.after));
    else head.set("Nats-Msg-Id", guard.id);
    const ack = await this.request<{ seq: number }>(subject, data, WRONG_LAST_SEQUENCE, head);
    return ack?.seq ?? null;
  }

  /**
   * Sends a message for storing, and asks for no acknowledgement. Repeats of one `id` are dropped, as in `append`. Returns
   * false if it is too large or the connection is closed.
   */
  publish(subject: string, data: Uint8Array, id: string): boolean {
    const head = headers();
    head.set("Nats-Msg-Id", id);
    try {
      this.nats.publish(subject, data, { headers: head });
      return true;
    } catch {
      return false;
    }
  }

  /**
   * Whether the stream has dealt with all that this connection has sent it. The request joins the same queue as those
   * messages, and names a sequence that its subject does not have, so it is refused and nothing is stored.
   */
  sync(): Promise<boolean> {
    const head = headers();
    head.set("Nats-Expected-Last-Subject-Sequence", "1");
    return this.ask(subjects.sync(this.kind), "", WRONG_LAST_SEQUENCE, head).then(
      () => true,
      () => false,
    );
  }

  last(subject: string): Promise<StoredMessage | null> {
    return this.get({ last_by_subj: subject });
  }

  next(subject: string, after: number): Promise<StoredMessage | null> {
    return this.get({ seq: after + 1, next_by_subj: subject });
  }

  /** Every message of `subject` past `after`, up to the present, or with `signal` up to the moment that it aborts. */
  read(subject: string, after: number, signal?: AbortSignal): AsyncGenerator<StoredMessage> {
    return signal ? this.follow(subject, after, signal) : this.catchUp(subject, after);
  }

  protected async *catchUp(subject: string, after: number): AsyncGenerator<StoredMessage> {
    let at = after;
    for (let count = 1, maxGets = SINGLE_GETS; ; count++) {
      const next = await this.next(subject, at);
      if (!next) return;
      yield next;
      at = next.sequence;
      if (count <= maxGets) continue;
      for await (const stored of this.consume(subject, at)) {
        yield stored;
        at = stored.sequence;
      }
      // Failing to create a consumer takes seconds, so after a failure the next try is put off.
      if (at === next.sequence) maxGets = count * 8;
    }
  }

  /** A quiet subject is read when a message is announced, and a busy one in batches. */
  private async *follow(subject: string, after: number, signal: AbortSignal): AsyncGenerator<StoredMessage> {
    for (let at = after, isBusy = false; ; isBusy = !isBusy) {
      const last = !isBusy && signal.aborted;
      for await (const stored of isBusy ? this.consume(subject, at, signal) : this.untilBusy(subject, at, signal)) {
        yield stored;
        at = stored.sequence;
      }
      if (last) return;
    }
  }

  private async *untilBusy(subject: string, after: number, signal: AbortSignal): AsyncGenerator<StoredMessage> {
    const announced = new Notifier();
    let unread = 0;
    let retryMs = FIRST_RETRY_MS;
    const stopListening = this.onMessage(subject, () => {
      [unread, retryMs] = [unread + 1, FIRST_RETRY_MS];
      announced.notify();
    });
    try {
      for (let at = after, recent = 0; ; retryMs *= 4) {
        for await (const stored of this.catchUp(subject, at)) {
          yield stored;
          at = stored.sequence;
          recent += 1;
          unread = Math.max(0, unread - 1);
        }
        if (signal.aborted || recent >= SINGLE_GETS) return;
        // A message that has been heard of may not be stored yet, and never is if it was refused.
        if (retryMs >= POLL_MS) unread = 0;
        const sinceMs = performance.now();
        await announced.wait(unread > 0 ? retryMs : POLL_MS, signal);
        if (signal.aborted) return;
        if (performance.now() - sinceMs > QUIET_MS) recent = 0;
      }
    } finally {
      stopListening();
    }
  }

  protected consume(subject: string, after: number, signal?: AbortSignal): AsyncGenerator<StoredMessage> {
    return consume(this.nats, this.name, subject, after, signal);
  }

  /**
   * Calls `listener` for each message of `subject`: once it is stored if the stream announces that, and otherwise as it
   * is sent. It is a hint, which can be lost.
   */
  onMessage(subject: string, listener: () => void): () => void {
    const heard = isAnnounced(this.kind) ? subjects.stored(subject) : subject;
    const subscription = this.nats.subscribe(heard, { callback: listener });
    return () => subscription.unsubscribe();
  }

  /** When it was created. A node can join before any supervisor has done that, so this creates it if need be. */
  async created(replicas: number): Promise<string> {
    for (; ; await this.ensure(replicas)) {
      const info = await this.api<{ created: string }>(`STREAM.INFO.${this.name}`, {}, NO_STREAM);
      if (info) return info.created;
    }
  }

  async subjects(filter = ">"): Promise<string[]> {
    const found: string[] = [];
    for (;;) {
      const page = await this.api<{ total?: number; state: { subjects?: object } }>(`STREAM.INFO.${this.name}`, {
        subjects_filter: filter,
        offset: found.length,
      });
      const names = Object.keys(page?.state.subjects ?? {});
      found.push(...names);
      if (names.length === 0 || found.length >= (page?.total ?? 0)) return found;
    }
  }

  /** With `before`, only the messages ahead of that sequence go. */
  async purge(subject: string, before?: number): Promise<void> {
    await this.api(`STREAM.PURGE.${this.name}`, { filter: subject, seq: before });
  }

  /** Unlike a purge, this makes the server rewrite the message's block if little is left in it. */
  async delete(sequence: number): Promise<void> {
    await this.api(`STREAM.MSG.DELETE.${this.name}`, { seq: sequence, no_erase: true });
  }

  private async get(query: object): Promise<StoredMessage | null> {
    const path = `STREAM.MSG.GET.${this.name}`;
    const found = await this.api<{ message: { seq: number; data?: string } }>(path, query, NO_MESSAGE);
    return found && { sequence: found.message.seq, data: Buffer.from(found.message.data ?? "", "base64") };
  }

  private api<T>(path: string, body: object, tolerated?: number): Promise<T | null> {
    return this.request(`$JS.API.${path}`, JSON.stringify(body), tolerated);
  }

  private request<T>(...request: Parameters<Stream["ask"]>): Promise<T | null> {
    return retryUnanswered("the broker's JetStream", () => this.ask<T>(...request));
  }

  /** Answers null for the one error code that the caller expects. */
  private async ask<T>(subject: string, data: Uint8Array | string, tolerated?: number, head?: Msg["headers"]) {
    const reply = await this.nats.request(subject, data, { timeout: ANSWER_MS, headers: head });
    const answer = reply.json<Answer<T>>();
    if (!answer.error) return answer;
    if (answer.error.err_code === tolerated) return null;
    throw refusalOf(answer.error);
  }
}
