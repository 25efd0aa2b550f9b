import type { Bus } from "@roslin/bus";
import type { Logger } from "@roslin/system";
import type { Nodes } from "./nodes.ts";

/** What all the swarms of the active supervisor share. */
export interface SupervisorContext {
  bus: Bus;
  nodes: Nodes;
  log: Logger;
  signal: AbortSignal;
}
