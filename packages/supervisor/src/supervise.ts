import { randomUUID } from "node:crypto";
import { type Bus, type Lease, LOOK_MS, Watch } from "@roslin/bus";
import type { Logger } from "@roslin/machine";
import { aborted, RoslinError, type SupervisorCalls, sleep, subjects } from "@roslin/protocol";
import { answer } from "./api.ts";
import { personCalls } from "./calls/person.ts";
import { swarmCalls } from "./calls/swarm.ts";
import { Nodes } from "./nodes.ts";
import { Queues } from "./queues.ts";
import { Roster } from "./roster.ts";

const LEASE = "supervisor";

export interface SupervisorSettings {
  bus: Bus;
  log: Logger;
  /** This machine's id, if no other supervisor can be alive. */
  soleOn: string | null;
  onActive(): void;
}

/** Stands by until the lease is ours, then supervises every swarm until `signal` aborts or the lease is lost. */
export async function supervise(
  { bus, log, soleOn, onActive }: SupervisorSettings,
  signal: AbortSignal,
): Promise<void> {
  await bus.ensureStreams();
  const lease = await standBy(bus, soleOn !== null, signal);
  if (!lease) return;
  const failure = new AbortController();
  const fail = (error: unknown) => failure.abort(error);
  lease.lost.addEventListener("abort", () => fail(new RoslinError("fenced", "The supervisor's lease was lost.")));
  const active = AbortSignal.any([signal, failure.signal]);

  const nodes = new Nodes(bus, soleOn);
  await nodes.refresh();
  nodes.run(active).catch(fail);
  const queues = new Queues();
  const roster = new Roster(
    { bus, nodes, log, signal: active },
    {
      epoch: lease.epoch,
      fail,
      opened: (swarm) => queues.adopt(swarm),
      wrote: (swarm, record) => queues.observe(swarm, record),
    },
  );
  await roster.takeOver();

  const calls = personCalls(roster, nodes);
  const servers = [
    bus.serve<SupervisorCalls>(subjects.supervisor, { ...calls, ...swarmCalls(roster, queues) }),
    bus.serveApi((verb, payload) => answer(verb, payload, { calls, roster }, bus.maxPayloadBytes)),
  ];
  await bus.flush();
  onActive();

  await aborted(active);
  failure.signal.throwIfAborted();
  await Promise.all(servers.map((stop) => stop()));
  await lease.release();
}

async function standBy(bus: Bus, isSole: boolean, signal: AbortSignal): Promise<Lease | null> {
  const watch = new Watch();
  const holder = randomUUID();
  while (!signal.aborted) {
    const current = await bus.leases.get(LEASE);
    const isFree = !current || isSole || watch.look(current);
    const lease = isFree ? await bus.leases.take(LEASE, holder, current) : null;
    if (lease) return lease;
    await sleep(LOOK_MS, signal);
  }
  return null;
}
