import { sleep } from "@roslin/base";
import { type Lab, shell } from "@roslin/testkit/cluster";
import type { Contender } from "./contenders.ts";
import type { Script, Server } from "./server.ts";

export interface Setting {
  contender: Contender;
  lab: Lab;
  server: Server;
}

/** Each figure is named by what it measures, with its unit. */
export type Figures = Record<string, number>;

export const DONE = { text: "Done." };

/** The last step is the answer. No two commands are alike, or Roslin would pause the clone as stuck. */
export function echoes(steps: number, latencyMs = 0): Script {
  return async ({ step, news }) => {
    if (latencyMs > 0) await sleep(latencyMs);
    // A contender whose command did not run is given no more steps, and so fails the count.
    return step < steps && (step === 1 || news.includes(`said-${step - 1}`)) ? shell(`echo said-${step}`) : DONE;
  };
}

export function named(count: number): string[] {
  return Array.from({ length: count }, (_, at) => `a${at + 1}`);
}

export function requireVisits({ visits }: Server, count: number): void {
  if (visits.length !== count) throw new Error(`There were ${visits.length} requests, where ${count} were due.`);
}
