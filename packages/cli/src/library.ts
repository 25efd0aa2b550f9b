// What a program imports from `roslin`. Like `main.ts`, it only wires the client to the dashboard.
import { Client } from "@roslin/client";
import type {
  Roslin as Api,
  Ending,
  GoalInput,
  LoadOptions,
  OpenOptions,
  Saved,
  Settings,
  StartOptions,
  Swarm,
} from "@roslin/client/api";
import * as dashboard from "@roslin/dashboard";

export * from "@roslin/client/api";

export type Roslin = Api;

/** One home, or the cluster that the environment names. Making one starts nothing, and it need not be closed. */
export const Roslin: new (settings?: Settings) => Roslin = class Roslin extends Client {
  constructor(settings: Settings = {}) {
    super(settings, dashboard);
  }
};

export function run<Data = unknown>(goal: GoalInput<Data>, options?: StartOptions & Settings): Promise<Ending<Data>> {
  return new Roslin(options).run(goal, options);
}

export function start<Data = unknown>(goal: GoalInput<Data>, options?: StartOptions & Settings): Promise<Swarm<Data>> {
  return new Roslin(options).start(goal, options);
}

export function open<Data = unknown>(target: string, options?: OpenOptions & Settings): Swarm<Data> {
  return new Roslin(options).open(target, options);
}

export function load<Data = unknown>(saved: Saved | string, options?: LoadOptions & Settings): Promise<Swarm<Data>> {
  return new Roslin(options).load(saved, options);
}
