import { hasCode, messageOf, sleep } from "@roslin/base";
import {
  type DueRun,
  type Handlers,
  type ScheduleCalls,
  type SwarmSpec,
  storageCodec,
  type UserCalls,
} from "@roslin/protocol";
import { keyFor } from "@roslin/system";
import type { SupervisorContext } from "../context.ts";
import type { Outbox } from "../notifications/outbox.ts";
import type { SwarmRegistry } from "../registry.ts";
import type { Schedules } from "./schedules.ts";

const TICK_MS = 1000;
/** The blob that holds a stored goal's spec. Its other blobs are copied to each run. */
const SPEC = "spec";

export function scheduleCalls(
  { bus }: SupervisorContext,
  registry: SwarmRegistry,
  schedules: Schedules,
  outbox: Outbox,
): Handlers<ScheduleCalls> {
  return {
    async addSchedule({ schedule, goal, notify }) {
      await registry.store(schedule.key, goal?.blobs ?? {});
      if (goal) await bus.blobs.put(schedule.key, SPEC, storageCodec.encode(goal.spec));
      const replaced = await schedules.add(schedule, notify);
      if (replaced) await bus.blobs.removeAll(replaced.key);
      return { ...schedules.view(schedules.named(schedule.name)), replaced: replaced?.key ?? null };
    },

    schedules: () => schedules.views(),

    async removeSchedule({ name }) {
      const { key } = await schedules.remove(name);
      await bus.blobs.removeAll(key);
      return { key };
    },

    dueRuns: ({ machine }) => schedules.dueRuns(machine),

    async runConcluded({ id, failure }) {
      const name = schedules.all.find(({ last }) => last?.id === id)?.name;
      if (failure?.notify && name !== undefined) {
        const commands = ["roslin schedule list"];
        const text = [`The schedule ${name} could not start its run: ${failure.reason}`, "", ...commands].join("\n");
        await outbox.post(keyFor(id), failure.notify, {
          event: "ended",
          swarm: name,
          clone: null,
          status: "failed",
          text,
          commands,
        });
      }
      await schedules.conclude(id, failure?.reason);
      return null;
    },
  };
}

/** Starts the runs of the schedules whose goals are stored. The others are started by their machines. */
export async function runStoredGoals(
  { bus, signal }: SupervisorContext,
  schedules: Schedules,
  calls: Handlers<UserCalls & ScheduleCalls>,
): Promise<void> {
  const start = async ({ schedule, id, swarm, hasStarted }: DueRun) => {
    const { notify } = schedules.all.find(({ key }) => key === schedule.key) ?? {};
    try {
      for (const name of hasStarted ? [] : await bus.blobs.names(schedule.key))
        if (name !== SPEC) await bus.blobs.put(keyFor(id), name, await bus.blobs.get(schedule.key, name));
      const { body: spec } = storageCodec.decode<SwarmSpec>(await bus.blobs.get(schedule.key, SPEC));
      await calls.run({ id, name: swarm, submission: { spec, blobs: {} }, notify });
      await calls.runConcluded({ id });
    } catch (error) {
      if (!hasCode(error, "unavailable"))
        await calls.runConcluded({ id, failure: { reason: messageOf(error), notify } });
    }
  };
  for (; !signal.aborted; await sleep(TICK_MS, signal))
    for (const run of await schedules.dueRuns(null)) await start(run);
}
