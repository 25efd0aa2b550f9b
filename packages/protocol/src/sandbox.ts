import type { HostLists, NetworkSpec } from "./network.ts";

/** Every kind of sandbox. Only a container can run an image, and enforce resource limits. */
const ISOLATION = { docker: "container", bwrap: "namespaces", host: "none" } as const;

export type SandboxKindName = keyof typeof ISOLATION;

export const SANDBOX_KINDS = /* @__PURE__ */ Object.keys(ISOLATION) as SandboxKindName[];

/** `auto` never chooses a kind that does not isolate. */
export function isolates(kind: SandboxSpec["kind"]): boolean {
  return kind === "auto" || ISOLATION[kind] !== "none";
}

export function isContainer(kind: SandboxKindName): boolean {
  return ISOLATION[kind] === "container";
}

export interface SandboxSpec {
  kind: SandboxKindName | "auto";
  image: string | null;
  network: NetworkSpec;
  memoryBytes: number | null;
  cpus: number | null;
  processes: number | null;
  gpus: number | "all" | null;
  env: Record<string, string>;
  ports: Port[];
  /** The sandbox and its jobs outlive the clone, until the swarm is stopped or removed. */
  keep: boolean;
}

export interface Port {
  address: string;
  outside: number;
  inside: number;
}

export const DEFAULT_SANDBOX: SandboxSpec = {
  kind: "auto",
  image: null,
  network: true,
  memoryBytes: null,
  cpus: null,
  processes: null,
  gpus: null,
  env: {},
  ports: [],
  keep: false,
};

/** `guarded` is a network of the sandbox's own, whose way out applies its lists. */
export function networkModeOf({ kind, network }: SandboxSpec): "none" | "guarded" | "host" {
  if (network === false) return "none";
  return network === "host" || !isolates(kind) ? "host" : "guarded";
}

export function hostListsOf({ network }: SandboxSpec): HostLists {
  return typeof network === "object" ? network : {};
}

/** The limits that are set, under their names in a goal file. Only a container can enforce them. */
export function resourceLimits({ memoryBytes, cpus, processes }: SandboxSpec): Record<string, number> {
  const all = Object.entries({ memory: memoryBytes, cpus, processes });
  return Object.fromEntries(all.filter((entry): entry is [string, number] => entry[1] !== null));
}

/** Why a sandbox of this kind would leave one of its limits unenforced, if it would. */
export function whyUnenforced(spec: SandboxSpec): string | null {
  const network = spec.network ? hostListsOf(spec).only && "network.only" : "network: false";
  if (spec.kind === "host" && network) return `The host cannot enforce "${network}". Use docker or bwrap.`;
  const [limit] = spec.kind === "auto" || isContainer(spec.kind) ? [] : Object.keys(resourceLimits(spec));
  return limit ? `A ${spec.kind} sandbox cannot enforce "${limit}". Use docker, or remove it.` : null;
}

/** What a clone is told about the computer that it works on. */
export interface SandboxFacts {
  kind: string;
  system: string;
  shell: string;
  workspace: string;
  /** The first few names in the workspace. A folder's ends in "/". */
  files: string[];
  /** The files of the workspace that are masked in the sandbox, and those that it cannot change. */
  hidden: string[];
  readOnly: string[];
  /** The workspace is in a git repository. */
  hasGit: boolean;
  /** There may be standing instructions or skills for the system prompt. */
  hasGuide: boolean;
  network: boolean;
  /** Set if the sandbox's network is guarded. */
  guard?: HostLists;
  /** The system package manager, if the clone can use one. */
  installer: string | null;
  /** Settings that this kind could not honour in full, for the user to read. */
  warnings: string[];
}
