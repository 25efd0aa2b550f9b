import { PERMISSIONS, type Permission } from "./permissions.ts";
import type { SandboxKindName } from "./sandbox.ts";

/** Raise it when a worker or runner of the last release could not work with this one's supervisor, or the reverse. */
export const PROTOCOL_VERSION = 2;

/** Every version of Roslin can read these fields in any other version's lease. */
export interface Versioned {
  version: string;
  protocol: number;
}

/** What a node may run, as its machine's owner has decided. */
export interface NodePolicy {
  /**
   * It belongs to the pool, and takes any swarm that is not local. Otherwise it belongs to the swarm host of its name.
   */
  pool: boolean;
  /** The most clone processes at once. Null leaves that to each swarm's `parallel`. */
  slots: number | null;
  labels: string[];
  accepts: Permission[];
}

/** A live worker, runner or caller, as its lease describes it. */
export interface NodeInfo extends Versioned, NodePolicy {
  role: "worker" | "runner" | "caller";
  /** In the pool it is NAME/SUFFIX, with a new suffix for each process, so that none is taken for the one before it. */
  name: string;
  machine: string;
  process: { pid: number; started: string } | null;
  /** For a worker, the providers that it has a key or an address for, and "default" if it has a default model. */
  models: string[];
  sandboxes: SandboxKindName[];
  /** It takes no more clones, and those that it has are moved. */
  draining: boolean;
}

export const LABEL_RULE = 'up to 64 letters, digits and signs of "-_.=:/", such as gpu or region=eu';

export function isLabel(text: string): boolean {
  return /^\w[\w.=:/-]{0,63}$/.test(text);
}

/** The name that a node's owner gave it. */
export function displayName(node: string): string {
  return node.split("/")[0] ?? node;
}

/** Public JSON. `load` counts clone processes for a worker, and open sandboxes for a runner. */
export interface NodeView extends Pick<NodeInfo, "name" | "machine" | "version" | "slots" | "labels" | "accepts"> {
  role: "worker" | "runner" | "supervisor";
  status: "ready" | "full" | "draining" | "refused" | "active" | "standby";
  reason: string | null;
  load: number;
  pid: number | null;
}

export function whyIncompatible(who: string, theirs: Versioned, ours: Versioned): string | null {
  if (theirs.protocol === ours.protocol) return null;
  const describe = ({ version, protocol }: Versioned) => `Roslin ${version} (protocol ${protocol})`;
  return `${who} runs ${describe(theirs)}, and the supervisor ${describe(ours)}. Upgrade the older one`;
}

/** Placement keeps such work from a node. The node refuses it too, because it need not trust the supervisor. */
export function whyRefused(node: string, asked: Permission[], { accepts }: Pick<NodePolicy, "accepts">): string | null {
  const lacking = asked.find((permission) => !accepts.includes(permission));
  return lacking ? `${displayName(node)} does not accept ${PERMISSIONS[lacking]}.` : null;
}
