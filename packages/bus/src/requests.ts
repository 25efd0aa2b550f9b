import { memoize } from "@roslin/base";
import { createInbox, ErrorCode, type Msg, type MsgHdrs, type NatsConnection, NatsError } from "nats";

const NO_RESPONDERS = 503;

interface Open {
  subject: string;
  settle(outcome: Msg | NatsError): void;
}

const inboxOf = memoize((nats: NatsConnection) => new Inbox(nats));

/**
 * Sends a request and waits for its reply. The library's `request` builds an error with a stack trace for every reply,
 * even with `noAsyncTraces`, which makes a step measurably slower (`pnpm bench --only steps`).
 */
export function request(
  nats: NatsConnection,
  subject: string,
  data: Uint8Array | string,
  timeoutMs: number,
  headers?: MsgHdrs,
): Promise<Msg> {
  return inboxOf(nats).request(subject, data, timeoutMs, headers);
}

class Inbox {
  private readonly prefix = createInbox();
  private readonly open = new Map<string, Open>();
  private count = 0;

  constructor(private readonly nats: NatsConnection) {
    nats.subscribe(`${this.prefix}.*`, {
      callback: (error, message) => {
        const isUnheard = !error && message.data.length === 0 && message.headers?.code === NO_RESPONDERS;
        if (!error) this.open.get(message.subject)?.settle(isUnheard ? failure(ErrorCode.NoResponders) : message);
      },
    });
    void this.watch();
    void nats.closed().then(() => this.failAll(ErrorCode.ConnectionClosed));
  }

  request(subject: string, data: Uint8Array | string, timeoutMs: number, headers?: MsgHdrs): Promise<Msg> {
    return new Promise((resolve, reject) => {
      const reply = `${this.prefix}.${++this.count}`;
      this.nats.publish(subject, data, { reply, headers });
      const timer = setTimeout(() => settle(failure(ErrorCode.Timeout)), timeoutMs);
      const settle = (outcome: Msg | NatsError) => {
        clearTimeout(timer);
        this.open.delete(reply);
        if (outcome instanceof NatsError) reject(outcome);
        else resolve(outcome);
      };
      this.open.set(reply, { subject, settle });
    });
  }

  /** A server does not answer a request that it forbids. It only complains to the connection. */
  private async watch(): Promise<void> {
    for await (const { permissionContext: denied } of this.nats.status())
      if (denied?.operation === "publish") this.failAll(ErrorCode.PermissionsViolation, denied.subject);
  }

  private failAll(code: ErrorCode, only?: string): void {
    for (const { subject, settle } of this.open.values())
      if (subject === (only ?? subject)) settle(new NatsError(`${code} for ${subject}`, code));
  }
}

function failure(code: ErrorCode): NatsError {
  return NatsError.errorForCode(code);
}
