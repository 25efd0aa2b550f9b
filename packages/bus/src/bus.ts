import { aborted, settlesWithin } from "@roslin/base";
import {
  type Caller,
  type CallerCalls,
  type CleanupCalls,
  type Connection,
  type Contract,
  callCodec,
  type Handlers,
  type JournalRecord,
  type LedgerRecord,
  type Letter,
  type NotifierCalls,
  type RecordedFrame,
  type RunnerCalls,
  type SupervisorCalls,
  storageCodec,
  subjects,
  type ViewerCalls,
  type WorkerCalls,
} from "@roslin/protocol";
import type { NatsConnection } from "nats";
import { Blobs } from "./blobs.ts";
import { caller, listen, type StopServing, serve } from "./calls.ts";
import { openConnection, replicasOf } from "./connection.ts";
import { Documents } from "./documents.ts";
import { Feed, type LogReader, parseFrame, parseLine } from "./feeds.ts";
import { Leases } from "./leases.ts";
import { MemoryStores } from "./memories.ts";
import { Publisher } from "./publisher.ts";
import { ProxiedStream, serveReads } from "./read-proxy.ts";
import { Records } from "./records.ts";
import { Stream } from "./streams.ts";
import { measure, type Usage } from "./usage.ts";

/** One process's connection to the broker, with a method for each store and service. */
export class Bus {
  readonly blobs: Blobs;
  readonly leases: Leases;
  /** What `writeLog` and `record` write through. */
  readonly logs: Publisher;
  readonly recordings: Publisher;
  private readonly streams: Record<Stream["kind"], Stream>;
  private readonly replicas: number;

  private constructor(
    private readonly nats: NatsConnection,
    connection: Connection,
  ) {
    const Kind = connection.isWatcher ? ProxiedStream : Stream;
    this.streams = {
      ledger: new Kind(nats, "ledger"),
      journal: new Kind(nats, "journal"),
      mail: new Kind(nats, "mail"),
      logs: new Kind(nats, "logs"),
      terminal: new Kind(nats, "terminal"),
      memory: new Kind(nats, "memory"),
      documents: new Kind(nats, "documents"),
      blobs: new Kind(nats, "blobs"),
    };
    this.replicas = replicasOf(nats, connection);
    this.blobs = new Blobs(this.streams.blobs, this.replicas);
    this.leases = new Leases(nats, this.replicas);
    const connectionId = () => (nats.info?.cluster ? null : `${nats.info?.server_id} ${nats.info?.client_id}`);
    this.logs = new Publisher(this.streams.logs, connectionId);
    this.recordings = new Publisher(this.streams.terminal, connectionId);
  }

  /** `name` is what the broker's monitoring shows for this connection. */
  static async connect(connection: Connection, name: string): Promise<Bus> {
    const nats = await openConnection(connection, name);
    try {
      return new Bus(nats, connection);
    } catch (error) {
      await nats.close();
      throw error;
    }
  }

  get maxPayloadBytes(): number {
    return this.nats.info?.max_payload ?? 1024 * 1024;
  }

  get memories(): MemoryStores {
    return new MemoryStores(this.streams.memory);
  }

  /** Creates or updates every stream. Returns a warning for each setting that the broker would not change. */
  async ensureStreams(): Promise<string[]> {
    return (await Promise.all(Object.values(this.streams).map((stream) => stream.configure(this.replicas)))).flat();
  }

  ledger(key: string): Records<LedgerRecord> {
    return new Records(this.streams.ledger, this.blobs, key, subjects.ledger(key));
  }

  journal(key: string, clone: string): Records<JournalRecord> {
    return new Records(this.streams.journal, this.blobs, key, subjects.journal(key, clone));
  }

  mailbox(key: string, clone: string): Records<Letter> {
    return new Records(this.streams.mail, this.blobs, key, subjects.mail(key, clone));
  }

  documents<T>(collection: string): Promise<Documents<T>> {
    return Documents.open(this.streams.documents, collection);
  }

  async swarmKeys(): Promise<string[]> {
    return (await this.streams.ledger.subjects()).map((subject) => subject.slice(subjects.ledger("").length));
  }

  /** The ledger goes last, so that a removal that is cut short can be made again. */
  async removeSwarm(key: string, name: string): Promise<void> {
    await this.streams.logs.purge(subjects.logs(name, "*"));
    await this.removeKey(key);
  }

  async removeKey(key: string): Promise<void> {
    await this.streams.terminal.purge(subjects.terminal(key, "*"));
    await this.streams.mail.purge(subjects.mail(key, "*"));
    await this.streams.journal.purge(subjects.journal(key, "*"));
    await this.streams.ledger.purge(subjects.ledger(key));
    await this.blobs.removeAll(key);
  }

  /** Tells this broker's store from any other, and from one that has been wiped. */
  storeId(): Promise<string> {
    return this.streams.ledger.created(this.replicas);
  }

  /** Adds to `usage` what has been stored since it was last brought up to date. False if `signal` cut that short. */
  measure(usage: Usage, keys: Record<string, string>, signal: AbortSignal): Promise<boolean> {
    return measure(this.nats, this.blobs, usage, keys, signal);
  }

  writeLog(swarm: string, clone: string, json: string): void {
    this.logs.publish(subjects.logs(swarm, clone), Buffer.from(json));
  }

  /** A clone's log, or with null the whole swarm's. */
  log(swarm: string, clone: string | null): LogReader {
    return new Feed(this.streams.logs, subjects.logs(swarm, clone ?? "*"), parseLine);
  }

  record(key: string, frame: RecordedFrame): void {
    this.recordings.publish(subjects.terminal(key, frame.clone), Buffer.from(storageCodec.encode(frame)));
  }

  recording(key: string, clone: string | null): Feed<RecordedFrame> {
    return new Feed(this.streams.terminal, subjects.terminal(key, clone ?? "*"), parseFrame);
  }

  /** Publishes part of a reply as the model writes it. `offset` is where in the reply the text begins. */
  publishText(key: string, clone: string, words: { text: string; offset: number }): void {
    this.nats.publish(subjects.words(key, clone), Buffer.from(callCodec.encode(words)));
  }

  /** Calls `listener` with a clone's reply so far, until `signal` aborts. */
  followText(key: string, clone: string, listener: (reply: string) => void, signal: AbortSignal): void {
    let reply = "";
    const subscription = this.nats.subscribe(subjects.words(key, clone), {
      callback(error, message) {
        if (error) return;
        const { text, offset } = callCodec.decode<Parameters<Bus["publishText"]>[2]>(message.data).body;
        reply = (offset === 0 ? "" : reply) + text;
        listener(reply);
      },
    });
    void aborted(signal).then(() => subscription.unsubscribe());
  }

  supervisor(retryForMs?: number): Caller<SupervisorCalls> {
    return caller(this.nats, this.blobs, subjects.supervisor, retryForMs);
  }

  /** Tells the supervisor, and waits for as long as there is none. A refusal means that the news is out of date. */
  async report<Method extends "exited" | "jobEnded" | "reached">(
    method: Method,
    news: Parameters<SupervisorCalls[Method]>[0],
  ) {
    await this.supervisor(Infinity)(method, news).catch(() => {});
  }

  worker(node: string, retryForMs?: number): Caller<WorkerCalls> {
    return caller(this.nats, this.blobs, subjects.worker(node), retryForMs);
  }

  notifier(worker: string): Caller<NotifierCalls> {
    return caller(this.nats, this.blobs, subjects.notifier(worker), 0);
  }

  runner(node: string, retryForMs?: number): Caller<RunnerCalls & ViewerCalls & CleanupCalls> {
    return caller(this.nats, this.blobs, subjects.runner(node), retryForMs);
  }

  caller(node: string, retryForMs?: number): Caller<CallerCalls> {
    return caller(this.nats, this.blobs, subjects.caller(node), retryForMs);
  }

  serve<T extends Contract<T>>(subject: string, handlers: Handlers<T>, admit?: () => Promise<void>): StopServing {
    return serve(this.nats, this.blobs, subject, handlers, admit);
  }

  /** Answers the reads of watchers, whose credentials do not reach JetStream. */
  serveReads(): StopServing {
    const { ledger, journal, logs, terminal, blobs } = this.streams;
    return serveReads(this.nats, [ledger, journal, logs, terminal, blobs]);
  }

  serveApi(respond: (verb: string, payload: Uint8Array) => Promise<Uint8Array>): StopServing {
    return listen(this.nats, subjects.api("*"), respond);
  }

  /** Resolves when the broker has all that was sent, subscriptions included, or has been silent for a second. */
  async flush(): Promise<void> {
    await settlesWithin(this.nats.flush(), 1000);
  }

  async close(): Promise<void> {
    await this.flush();
    await this.nats.close();
  }
}
