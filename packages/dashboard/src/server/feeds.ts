import { type Client, type Lane, RoslinError, sleep, type Target } from "@roslin/client";
import type { CloneFrame, HomeFrame, SwarmFrame } from "../api.ts";
import { listSwarms } from "./listing.ts";
import type { Observations } from "./observations.ts";

const TICK_MS = { home: 1000, swarm: 300, clone: 120 };
/** A page takes a feed that has been silent for much longer than this to be dead. */
const HEARTBEAT_MS = 3000;
const LINES_A_FRAME = 5000;

export async function* homeFeed(
  client: Client,
  observations: Observations,
  signal: AbortSignal,
): AsyncGenerator<HomeFrame> {
  for (; !signal.aborted; await sleep(TICK_MS.home, signal)) {
    const [swarms, nodes] = await Promise.all([client.list(), client.nodes()]);
    const { isWatcher = false } = await client.connection();
    yield { ...(await listSwarms(swarms, (swarm) => observations.named(swarm), Date.now())), nodes, isWatcher };
  }
}

export async function* swarmFeed(
  client: Client,
  observations: Observations,
  name: string,
  signal: AbortSignal,
): AsyncGenerator<SwarmFrame> {
  const found = await client.open({ swarm: name }).find();
  const sent = {
    rows: new Map<string, string>(),
    lanes: new Map<string, number>(),
    readings: 0,
    order: "",
    swarm: "",
    atMs: 0,
  };
  for (; !signal.aborted; await sleep(TICK_MS.swarm, signal)) {
    const observation = await observations.of(found);
    const { activity } = observation;
    const { clones, ...swarm } = observation.overview();
    const names = clones.map((clone) => clone.name);
    const order = names.join() === sent.order ? undefined : names;
    const rows = clones.filter((row) => isNews(sent.rows, row.name, JSON.stringify(row)));
    const changed = [...activity.tracks].filter(([clone, { version }]) => isNews(sent.lanes, clone, version));
    const lanes = changed.map(([clone]): [string, Lane] => [clone, activity.laneOf(clone)]);
    const readings = activity.readings.slice(sent.readings);
    const summary = JSON.stringify(swarm);
    if (summary === sent.swarm && !order && rows.length + lanes.length === 0) {
      if (Date.now() - sent.atMs < HEARTBEAT_MS) continue;
      if ((await client.open({ swarm: found.swarm }).find()).key !== found.key)
        throw new RoslinError("not_found", "That swarm has been removed.");
    }
    Object.assign(sent, {
      readings: sent.readings + readings.length,
      order: names.join(),
      swarm: summary,
      atMs: Date.now(),
    });
    yield { swarm, order, rows, lanes, readings };
  }
}

export async function* cloneFeed(
  client: Client,
  observations: Observations,
  target: Target,
  signal: AbortSignal,
): AsyncGenerator<CloneFrame> {
  const found = await client.open(target).find();
  const observation = await observations.of(found);
  const monitor = observation.monitor(found.clone ?? "", signal, LINES_A_FRAME);
  const stepMonitor = observation.monitorSteps(found.clone ?? "", signal);
  for (let said = "", sentAtMs = 0; !signal.aborted; ) {
    if (monitor.fault) throw monitor.fault;
    const screen = (await monitor.takeScreen()) ?? undefined;
    const [lines, { words }] = [monitor.takeLines(), monitor];
    const steps = stepMonitor?.take() ?? [];
    if (lines.length + steps.length > 0 || screen || words !== said || Date.now() - sentAtMs >= HEARTBEAT_MS) {
      yield { lines, screen, words, steps };
      [said, sentAtMs] = [words, Date.now()];
    }
    await sleep(lines.length < LINES_A_FRAME ? TICK_MS.clone : 20, signal);
  }
}

function isNews<T>(sent: Map<string, T>, name: string, value: T): boolean {
  const isSame = sent.get(name) === value;
  sent.set(name, value);
  return !isSame;
}
