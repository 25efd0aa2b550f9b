import { memoize } from "@roslin/base";
import { clonesAndPatterns } from "./lists.ts";
import { plannedChildren } from "./plan.ts";
import {
  type CloneSpec,
  hostListsOf,
  isolates,
  type ModelProfile,
  modelChain,
  type SandboxKindName,
  type SwarmSpec,
} from "./spec.ts";

/** Raise it when a worker or runner of the last release could not work with this one's supervisor, or the reverse. */
export const PROTOCOL_VERSION = 2;

/** Every version of Roslin can read these fields in any other version's lease. */
export interface Versioned {
  version: string;
  protocol: number;
}

/** What a goal can ask for that would let it reach a machine's files or keys, and so needs the consent of its owner. */
export const PERMISSIONS = {
  host: "the host sandbox or network",
  modules: "tool modules",
  mcp: "MCP commands",
  endpoints: "addresses that a goal names",
  variables: "variables and logins that a goal names",
};
export type Permission = keyof typeof PERMISSIONS;
export const ALL_PERMISSIONS = /* @__PURE__ */ Object.keys(PERMISSIONS) as Permission[];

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

/** Every model that a clone may use, its own first. Null is the choice of its worker's environment. */
export function modelsOf(spec: CloneSpec, usual: ModelProfile | null): (ModelProfile | null)[] {
  if (spec.agent?.login && !spec.judge) return [];
  return [...modelChain(spec.model ?? usual, spec), ...(spec.utilityModel ? [spec.utilityModel] : [])];
}

export function needsModel({ optional, isChat, goals, commands, agent, judge }: CloneSpec): boolean {
  return isChat || (!optional && (judge !== undefined || (!agent?.login && goals.length > 0 && commands.length === 0)));
}

/** A result's schema with this as its `$comment` is checked further by a function of the program that runs the swarm. */
export const REFINEMENT = "refinement-";

/** The name of that function, if the schema has one. */
export function refinementOf(schema: Record<string, unknown> | null | undefined): string | null {
  return typeof schema?.$comment === "string" && schema.$comment.startsWith(REFINEMENT) ? schema.$comment : null;
}

/** The names of the tools and refinements that run in a program's own process. */
export function functionsOf(spec: SwarmSpec): Set<string> {
  const [clones, { defaults }] = [clonesAndPatterns(spec), spec];
  const tools = [defaults, ...clones].flatMap(({ tools, template }) => [tools, template?.tools ?? []].flat());
  const withChildren = (clone: CloneSpec): CloneSpec[] => [clone, ...plannedChildren(clone).flatMap(withChildren)];
  const schemas = [defaults, ...clones.flatMap(withChildren)].flatMap(({ result, template }) => [
    result,
    template?.result,
  ]);
  return new Set([
    ...tools.flatMap(({ functions }) => functions.map(({ name }) => name)),
    ...schemas.flatMap((schema) => refinementOf(schema) ?? []),
  ]);
}

/**
 * Every decision of the supervisor asks this, and the answer takes a pass over all clones. A spec is never changed in
 * place.
 */
export const needsCaller = /* @__PURE__ */ memoize((spec: SwarmSpec) => functionsOf(spec).size > 0);

export function sandboxPermissions(sandbox: CloneSpec["sandbox"]): Permission[] {
  const namesAddresses = sandbox.ports.length > 0 || hostListsOf(sandbox).allow?.length;
  return [
    ...(!isolates(sandbox.kind) || sandbox.network === "host" ? (["host"] as const) : []),
    ...(namesAddresses ? (["endpoints"] as const) : []),
  ];
}

export function workerPermissions(spec: CloneSpec, usual: ModelProfile | null): Permission[] {
  const profiles = [...modelsOf(spec, usual), spec.embeddings].flatMap((profile) => profile ?? []);
  const servers = Object.values(spec.tools.mcp);
  const isFile = ({ provider, id = "" }: ModelProfile) => provider === "local" && /^\/|\.\./.test(id);
  const asked: Record<Permission, unknown> = {
    host: false,
    modules: spec.tools.modules.length > 0,
    mcp: servers.some(({ type }) => type === "stdio"),
    endpoints:
      profiles.some((profile) => profile.baseUrl || isFile(profile)) ||
      servers.some(({ type }) => type !== "stdio") ||
      spec.web.searchUrl ||
      spec.web.allow?.length,
    variables:
      spec.agent?.login ||
      profiles.some(({ apiKeyEnv }) => apiKeyEnv) ||
      JSON.stringify([servers, profiles.map(({ headers }) => headers)]).includes("${"),
  };
  return ALL_PERMISSIONS.filter((permission) => asked[permission]);
}

/** Placement keeps such work from a node. The node refuses it too, because it need not trust the supervisor. */
export function whyRefused(node: string, asked: Permission[], { accepts }: Pick<NodePolicy, "accepts">): string | null {
  const lacking = asked.find((permission) => !accepts.includes(permission));
  return lacking ? `${displayName(node)} does not accept ${PERMISSIONS[lacking]}.` : null;
}
