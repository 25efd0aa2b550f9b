export { Bus } from "./bus.ts";
export type { StopServing } from "./calls.ts";
export { type Lease, type LeaseEntry, LOOK_MS, Watch } from "./leases.ts";
export type { LogReader } from "./log-reader.ts";
export { serveAsNode } from "./node.ts";
export type { Records } from "./records.ts";
