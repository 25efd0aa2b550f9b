import { aborted, RoslinError, settlesWithin, sleep } from "@roslin/base";
import { type Bus, LEASE_POLL_MS, type Lease, LeaseWatcher, SUPERVISOR_LEASE } from "@roslin/bus";
import { type SupervisorCalls, subjects } from "@roslin/protocol";
import type { Home, Logger } from "@roslin/system";
import { AdmissionQueues } from "./admission-queues.ts";
import { answer } from "./api.ts";
import { listCalls } from "./calls/lists.ts";
import { mergeCalls } from "./calls/merges.ts";
import { swarmCalls } from "./calls/swarm.ts";
import { userCalls } from "./calls/user.ts";
import { Nodes, type Peer } from "./nodes.ts";
import { type Entry, Outbox } from "./notifications/outbox.ts";
import { Routes } from "./notifications/routes.ts";
import { retryAfterOutages } from "./outage-retries.ts";
import { Recalls } from "./recalls.ts";
import { IDLE_MS, SwarmRegistry } from "./registry.ts";
import { callRolls } from "./roll-call.ts";
import { runStoredGoals, scheduleCalls } from "./schedules/calls.ts";
import { type Schedule, Schedules } from "./schedules/schedules.ts";

/** Fewer than for a node: a needless takeover costs little, while no swarm can move until a needed one happens. */
const SILENT_POLLS = 6;
/** How long to wait for the broker when stopping. It may have stopped first. */
const LEAVING_MS = 2000;

export interface SupervisorSettings {
  bus: Bus;
  log: Logger;
  self: Peer;
  /** No other supervisor can be alive. */
  isSole: boolean;
  home: Home;
  onStandby(): void;
  onActive(outbox: Outbox): void;
}

/** Stands by until the lease is ours, then supervises every swarm until `signal` aborts or the lease is lost. */
export async function supervise(settings: SupervisorSettings, signal: AbortSignal): Promise<void> {
  const { bus, self, isSole } = settings;
  for (const warning of await bus.ensureStreams()) settings.log.warn(warning);
  const presence = isSole ? null : await bus.leases.take(`node.supervisor.${self.name}`, self);
  const lease = await standBy(settings, presence ? AbortSignal.any([signal, presence.lost]) : signal);
  if (lease) await superviseActively(settings, lease, signal);
  if (presence) await settlesWithin(presence.release(), LEAVING_MS);
}

async function superviseActively(
  { bus, log, self, isSole, home, onActive }: SupervisorSettings,
  lease: Lease,
  signal: AbortSignal,
) {
  const failure = new AbortController();
  const fail = (error: unknown) => failure.abort(error);
  lease.lost.addEventListener("abort", () => fail(new RoslinError("fenced", "The supervisor's lease was lost.")));
  const active = AbortSignal.any([signal, failure.signal]);

  const nodes = new Nodes(bus, self, isSole, log);
  await nodes.refresh();
  nodes.run(active).catch(fail);
  const queues = new AdmissionQueues(new Recalls(bus, active));
  const context = { bus, nodes, log, signal: active };
  let outbox: Outbox | undefined;
  const registry = new SwarmRegistry(context, {
    epoch: lease.epoch,
    fail,
    opened: (swarm) => queues.adopt(swarm),
    wrote(swarm, record) {
      queues.observe(swarm, record);
      if (record.type === "released") nodes.slots.free(swarm, record.clone);
      if (record.type === "rested") outbox?.wake();
    },
  });
  const [entries, stored] = await Promise.all([
    bus.documents<Entry>("outbox"),
    bus.documents<Schedule>("schedules"),
    registry.takeOver(),
  ]);
  const schedules = new Schedules(stored, {
    summaryOf: (key) => registry.summaryOf(key),
    hasWorker: () => nodes.live.some(({ role, pool }) => role === "worker" && pool),
    now: Date.now,
  });
  outbox = new Outbox(context, registry, new Routes(bus, nodes, home), entries, (key) => schedules.isUnderWay(key));
  outbox.run(fail).catch(fail);
  retryAfterOutages(registry, queues, active).catch(fail);
  callRolls(registry, context).catch(fail);

  const calls = {
    ...userCalls(registry, nodes, outbox, schedules),
    ...scheduleCalls(context, registry, schedules, outbox),
  };
  runStoredGoals(context, schedules, calls).catch(fail);
  // A supervisor that was frozen would otherwise answer from stale state, in a race with its successor.
  const admit = async () => {
    if (!(await lease.confirm())) await new Promise(() => {});
  };
  const servers = [
    bus.serve<SupervisorCalls>(
      subjects.supervisor,
      { ...calls, ...swarmCalls(registry, queues), ...mergeCalls(registry), ...listCalls(registry) },
      admit,
    ),
    bus.serveReads(),
    bus.serveApi((verb, payload) =>
      admit().then(() => answer(verb, payload, { calls, registry }, bus.maxPayloadBytes)),
    ),
  ];
  await bus.flush();
  onActive(outbox);

  const unloading = setInterval(() => registry.unloadIdle(), IDLE_MS / 4);
  await aborted(active);
  clearInterval(unloading);
  failure.signal.throwIfAborted();
  await settlesWithin(Promise.all(servers.map((stop) => stop())), LEAVING_MS);
  await settlesWithin(lease.release(), LEAVING_MS);
}

async function standBy(
  { bus, self, isSole, onStandby }: SupervisorSettings,
  signal: AbortSignal,
): Promise<Lease | null> {
  const watcher = new LeaseWatcher(SILENT_POLLS);
  for (let polls = 0; !signal.aborted; polls++) {
    const current = await bus.leases.get(SUPERVISOR_LEASE);
    const isFree = !current || isSole || watcher.hasExpired(current);
    const lease = isFree ? await bus.leases.take(SUPERVISOR_LEASE, self, current) : null;
    if (lease) return lease;
    if (polls === 0) onStandby();
    await sleep(LEASE_POLL_MS, signal);
  }
  return null;
}
