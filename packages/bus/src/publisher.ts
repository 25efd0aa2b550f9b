import { randomUUID } from "node:crypto";
import { hasCode, Serial } from "@roslin/base";
import type { Stream } from "./streams.ts";

const CONFIRM_MS = 1000;
/** With this much unconfirmed, the writer is ahead of the broker, or the broker is down. */
const BEHIND = { messages: 5000, bytes: 8 * 1024 * 1024 };
/** How many messages wait for their own acknowledgements at once. */
const WINDOW = 100;

interface Message {
  subject: string;
  data: Uint8Array;
  id: string;
}

/**
 * Writes logs or recordings, for which no step waits. A message is sent at once and is not acknowledged. A server stores
 * one connection's messages in order, so a single later request confirms them all. If the connection has changed by
 * then, they are sent again, and the server drops by their ids those that it has.
 */
export class Publisher {
  /** Is told of messages that were given up, unless `flush` reports them. */
  onLoss: (error: unknown) => void = () => {};
  private readonly unconfirmed: Message[] = [];
  private readonly confirmations = new Serial();
  private bytes = 0;
  /** The connection that all the unconfirmed messages were sent on, or null if some have yet to be sent. */
  private sentOn: string | null = null;
  private timer: NodeJS.Timeout | undefined;

  /**
   * `connectionId` is null if the order of messages proves nothing. A replicated stream can lose some when its leader
   * changes, and store later ones.
   */
  constructor(
    private readonly stream: Pick<Stream, "publish" | "sync" | "append">,
    private readonly connectionId: () => string | null,
  ) {}

  get isBehind(): boolean {
    return this.unconfirmed.length >= BEHIND.messages || this.bytes >= BEHIND.bytes;
  }

  publish(subject: string, data: Uint8Array): void {
    const message = { subject, data, id: randomUUID() };
    if (this.unconfirmed.push(message) === 1) this.sentOn = this.connectionId();
    this.bytes += data.length;
    if (!this.isInOrder || !this.stream.publish(subject, data, message.id)) this.sentOn = null;
    const confirm = () => this.flush().catch(this.onLoss);
    if (this.sentOn === null || this.isBehind) void confirm();
    else this.timer ??= setTimeout(confirm, CONFIRM_MS).unref();
  }

  /** Resolves when the broker has stored every message so far. It rejects if the broker stays away. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    return this.confirmations.run(() => this.confirm(this.unconfirmed.slice()));
  }

  private get isInOrder(): boolean {
    return this.sentOn !== null && this.sentOn === this.connectionId();
  }

  private async confirm(messages: Message[]): Promise<void> {
    if (messages.length === 0) return;
    try {
      if (this.isInOrder && (await this.stream.sync()) && this.isInOrder) return;
      // Newer messages are held back, or they would overtake these.
      this.sentOn = null;
      for (let at = 0; at < messages.length; at += WINDOW)
        await Promise.all(messages.slice(at, at + WINDOW).map((message) => this.append(message)));
    } finally {
      for (const { data } of this.unconfirmed.splice(0, messages.length)) this.bytes -= data.length;
    }
  }

  /** A message that is refused is given up alone. If the broker stays away, so are the rest. */
  private append({ subject, data, id }: Message): Promise<unknown> {
    return this.stream
      .append(subject, data, { id })
      .catch((error) => (hasCode(error, "unavailable") ? Promise.reject(error) : this.onLoss(error)));
  }
}
