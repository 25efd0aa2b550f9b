import type { ModelProfile } from "./models.ts";
import { hostListsOf, isolates } from "./sandbox.ts";
import { type CloneSpec, modelsOf } from "./spec.ts";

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
