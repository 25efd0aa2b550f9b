export { Bus } from "./bus.ts";
export { NotReady, type StopServing } from "./calls.ts";
export type { Documents } from "./documents.ts";
export type { Feed, LogReader } from "./feeds.ts";
export { HostReporter } from "./host-reporter.ts";
export { LEASE_POLL_MS, type Lease, type LeaseEntry, LeaseWatcher, SUPERVISOR_LEASE } from "./leases.ts";
export { type Membership, serveAsNode } from "./node.ts";
export type { Records } from "./records.ts";
export type { Usage } from "./usage.ts";
