import { isDeepStrictEqual } from "node:util";
import { memoize, Notifier, Serial } from "@roslin/base";
import type { Documents } from "@roslin/bus";
import type { Notification, Subscription } from "@roslin/protocol";
import type { SwarmState } from "@roslin/state";
import type { SupervisorContext } from "../context.ts";
import type { SwarmRegistry } from "../registry.ts";
import { Batch } from "./batch.ts";
import { compose, cursorOf, NOTHING_TOLD, type Told } from "./compose.ts";
import type { Route, Routes } from "./routes.ts";

const TICK_MS = 250;
const MAX_PENDING_BYTES = 512 * 1024;
const RETRY = { firstMs: 1000, longestMs: 300_000, giveUpMs: 86_400_000 };

interface Pending {
  /** The position of its target in the subscription. */
  target: number;
  notification: Notification;
  atMs: number;
}

/** What is stored for each swarm that has targets, by its key. */
export interface Entry {
  subscription: Subscription;
  told: Told;
  /** The time of the swarm's last record, if it was at rest then and all its news is in `pending` or has been sent. */
  restedAtMs: number | null;
  pending: Pending[];
}

/**
 * Turns the state of swarms into notifications, and sends them. A message is stored before it is sent and deleted
 * afterwards, so a crash can repeat one, and loses none. Nothing here writes to a ledger, or is waited for by a swarm.
 */
export class Outbox {
  private readonly writes = new Serial();
  private readonly notifier = new Notifier();
  private readonly batchOf = memoize((_swarm: SwarmState) => new Batch());
  /** The targets that are being sent to, or have failed, by the swarm's key and their position. */
  private readonly attempts = new Map<string, { failures: number; notBeforeMs: number }>();

  constructor(
    private readonly context: SupervisorContext,
    private readonly registry: SwarmRegistry,
    private readonly routes: Routes,
    private readonly entries: Documents<Entry>,
    private readonly isScheduled: (key: string) => boolean,
  ) {}

  /** Sets a swarm's targets. With `swarm`, what has happened to it so far is not told. */
  async subscribe(key: string, subscription: Subscription, swarm: SwarmState | null): Promise<void> {
    const told = swarm ? { ...cursorOf(swarm, NOTHING_TOLD), questions: 0 } : NOTHING_TOLD;
    await this.update(key, (entry) => ({ told, restedAtMs: null, pending: [], ...entry, subscription }));
  }

  /** Sends one message that concerns no stored swarm. */
  async post(key: string, subscription: Subscription, notification: Notification): Promise<void> {
    const pending = this.addressed(key, subscription, [notification]);
    await this.update(key, (entry) => entry ?? { subscription, told: NOTHING_TOLD, restedAtMs: null, pending });
  }

  /** Whether a local swarm still has news to tell. The home's daemon stays up for that. */
  get progress(): "soon" | "later" | null {
    const own = this.entries.entries().filter(([, { subscription }]) => subscription === "home");
    const isSoon = ([key, entry]: [string, Entry]) =>
      !this.isSettled(key, entry) ||
      entry.pending.some(({ target }) => !this.attempts.get(`${key}/${target}`)?.failures);
    return own.some(isSoon) ? "soon" : own.some(([, { pending }]) => pending.length > 0) ? "later" : null;
  }

  /** Looks at the swarms now, and not at the next tick. */
  wake(): void {
    this.notifier.notify();
  }

  async run(fail: (error: unknown) => void): Promise<void> {
    const { signal } = this.context;
    for (; !signal.aborted; await this.notifier.wait(TICK_MS, signal)) {
      for (const [key, entry] of this.entries.entries()) {
        if (!this.isSettled(key, entry)) await this.collect(key);
        const pending = this.entries.get(key)?.pending ?? [];
        for (const target of new Set(pending.map(({ target }) => target))) this.send(key, target).catch(fail);
        if (pending.length === 0 && this.registry.updatedAtMs(key) === undefined)
          await this.update(key, (latest) => (latest?.pending.length ? latest : undefined));
      }
    }
  }

  private isSettled(key: string, { restedAtMs }: Entry): boolean {
    const updatedAtMs = this.registry.updatedAtMs(key);
    return updatedAtMs === undefined || updatedAtMs === restedAtMs;
  }

  private async collect(key: string): Promise<void> {
    const { state } = (await this.registry.byKey(key).catch(() => null)) ?? {};
    await this.update(key, (entry) => {
      if (!entry || !state) return entry && { ...entry, restedAtMs: this.registry.updatedAtMs(key) ?? null };
      const told = this.batchOf(state).due(state, entry.told, performance.now(), this.isScheduled(key));
      const isSettled = state.rested && told.pauses === state.pauses;
      if (!isSettled && isDeepStrictEqual(told, entry.told)) return entry;
      const news = this.addressed(key, entry.subscription, compose(state, entry.told, told, Date.now()));
      return {
        ...entry,
        told,
        restedAtMs: isSettled ? state.updatedAtMs : null,
        pending: this.withinBounds(state.name, [...entry.pending, ...news]),
      };
    });
  }

  /** An entry is one message of the broker's, so a target that is down for long loses its oldest notifications. */
  private withinBounds(swarm: string, all: Pending[]): Pending[] {
    let bytes = 0;
    const lastDropped = all.findLastIndex((each) => {
      bytes += Buffer.byteLength(JSON.stringify(each));
      return bytes > MAX_PENDING_BYTES;
    });
    if (lastDropped >= 0) this.context.log.warn({ swarm }, `${lastDropped + 1} old notifications are dropped`);
    return all.slice(lastDropped + 1);
  }

  private addressed(key: string, subscription: Subscription, news: Notification[]): Pending[] {
    const routes = news.length > 0 ? this.routes.of(key, subscription) : [];
    return news.flatMap((notification) => routes.map((_, target) => ({ target, notification, atMs: Date.now() })));
  }

  /** Tries the oldest message for one target, unless that is being tried or has just failed. */
  private async send(key: string, target: number): Promise<void> {
    const id = `${key}/${target}`;
    const { failures = 0, notBeforeMs = 0 } = this.attempts.get(id) ?? {};
    const entry = this.entries.get(key);
    const oldest = entry?.pending.find((each) => each.target === target);
    if (!entry || !oldest || performance.now() < notBeforeMs) return;
    this.attempts.set(id, { failures, notBeforeMs: Infinity });

    const route: Route | undefined = this.routes.of(key, entry.subscription)[target];
    const result = await route?.deliver(oldest.notification);
    const isRetried = result?.type === "failed" && Date.now() - oldest.atMs < RETRY.giveUpMs;
    if (result && result.type !== "delivered" && (failures === 0 || !isRetried)) {
      const then = isRetried ? "It is tried again for a day" : "It is dropped";
      await this.warn(
        key,
        oldest.notification,
        `a notification has not reached ${route?.name}: ${result.reason}. ${then}`,
      );
    }
    if (isRetried) {
      const delayMs = Math.min(RETRY.longestMs, RETRY.firstMs * 2 ** failures);
      this.attempts.set(id, { failures: failures + 1, notBeforeMs: performance.now() + delayMs });
      return;
    }
    await this.update(
      key,
      (latest) => latest && { ...latest, pending: latest.pending.filter((each) => each !== oldest) },
    );
    this.attempts.delete(id);
    this.wake();
  }

  private async warn(key: string, { swarm: name, clone: named }: Notification, msg: string): Promise<void> {
    this.context.log.warn({ swarm: name }, msg);
    const swarm = await this.registry.byKey(key).catch(() => null);
    const clone = named ?? swarm?.state.spec.clones.at(-1)?.name;
    if (clone) await swarm?.logs.write(clone, { type: "notice", level: "warn", msg });
  }

  private update(key: string, change: (entry: Entry | undefined) => Entry | undefined): Promise<void> {
    return this.writes.run(async () => {
      const before = this.entries.get(key);
      const after = change(before);
      if (after === before) return;
      if (!after) this.routes.forget(key);
      await (after ? this.entries.set(key, after) : this.entries.delete(key));
    });
  }
}
