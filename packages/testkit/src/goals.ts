import type { Status, SwarmView } from "@roslin/protocol";

/** The first line of a goal whose clones work in copies. */
export const ISOLATED = "workspace: {mode: isolated}\n";

/** A goal whose model is the lab's scripted one, with these settings in its profile. */
export function using(settings: string, rest = "goal: g"): string {
  return `models: {m: {id: scripted, ${settings}}}\nmodel: m\n${rest}`;
}

/** The status of each clone, by name. */
export function statuses({ clones }: SwarmView): Record<string, Status> {
  return Object.fromEntries(clones.map(({ name, status }) => [name, status]));
}
