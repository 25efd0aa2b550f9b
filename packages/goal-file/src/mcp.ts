import { homedir } from "node:os";
import { basename, dirname } from "node:path";
import { isObject, mapStrings, matchesAnyGlob } from "@roslin/base";
import type { McpServer } from "@roslin/protocol";
import { VARIABLE_REFERENCE } from "@roslin/system";
import * as z from "zod";
import { GoalDocument } from "./document.ts";
import { type Local, localPath, readNamedFile, requireLocal } from "./paths.ts";
import type { Path } from "./problems.ts";
import { text, yesOrNo } from "./scalars.ts";
import { list, map, parseAt, type Reporter } from "./shapes.ts";

// Reads MCP servers from a goal file, or from another program's settings file.

/** The names that other programs give to the lists of a server's tools. Case, "_" and "-" are ignored. */
const ALLOWLIST_KEY = /^(tools|includetools|allowedtools|enabledtools|allowtools)$/;
const DENYLIST_KEY = /^(excludetools|excludedtools|disabledtools|blockedtools|deniedtools|disallowedtools|denytools)$/;
/** A key that may restrict what a server can do. If it is not understood, it is an error and is never ignored. */
const MAY_RESTRICT =
  /tool|allow|deny|denied|block|whitelist|blacklist|exclu|inclu|disab|enab|only|filter|restrict|permi|policy|sandbox|approv|confirm/;
/** Such keys restrict nothing when they are false. */
const HARMLESS_IF_FALSE = /deny|denied|block|disab|only|restrict|sandbox|require|confirm/;
/** These only skip confirmations, or restrict nothing that Roslin offers. */
const HARMLESS = /^(autoapprove|alwaysallow|tooltimeout\w*|disabled|enabled)$/;
/** Other programs' settings folders. The paths in a file there are relative to the project's root. */
const SETTINGS_FOLDER = /\/\.(vscode|cursor|gemini|qwen|roo|kilocode|amazonq|trae|claude|kiro\/settings)$/;

const texts = map("texts", text.default(""));

const server = z.looseObject(
  {
    type: text.optional(),
    command: text.optional(),
    args: z.preprocess((typed) => (typeof typed === "string" ? [typed] : typed), z.array(text.default(""))).optional(),
    env: texts.optional(),
    cwd: text.optional(),
    url: text.optional(),
    serverUrl: text.optional(),
    httpUrl: text.optional(),
    headers: texts.optional(),
    disabled: yesOrNo.optional(),
    enabled: yesOrNo.optional(),
    isActive: yesOrNo.optional(),
    active: yesOrNo.optional(),
  },
  { error: 'Expected a server, with "command" and "args", or with "url".' },
);

/** JSON is YAML, so such a file gets the same located errors. Comments, which some editors allow, are blanked. */
export function readServerFile(file: string, local: NonNullable<Local>): Record<string, McpServer> {
  const json = readNamedFile(file, local.guard);
  const blanked = /\.ya?ml$/.test(file)
    ? json
    : json.replace(
        /("(?:\\.|[^"\\\n])*")|(?<!:)\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g,
        (found, quoted) => quoted ?? found.replace(/./g, " "),
      );
  const document = new GoalDocument(
    file,
    blanked.replace(/^\t+/gm, (tabs) => " ".repeat(tabs.length)),
  );
  const root = dirname(file).replace(SETTINGS_FOLDER, "");
  const isUsersOwn = root !== dirname(file) && root === (local.env.HOME ?? homedir());
  const folder = isUsersOwn ? local.cwd : root;
  const found = readServers(document.value ?? {}, [], { ...local, folder }, document);
  document.problems.throwIfAny();
  return found;
}

/** Reads a map of servers. Other programs nest it under "mcpServers" or "servers". */
export function readServers(typed: unknown, path: Path, local: Local, reporter: Reporter): Record<string, McpServer> {
  const outer = isObject(typed) ? typed : {};
  const isServer = (value: unknown) => "command" in Object(value) || "url" in Object(value);
  const key = ["mcpServers", "servers"].find((each) => outer[each] && !isServer(outer[each]));
  const at = key ? [...path, key] : path;
  const entries = Object.entries(
    parseAt(map("MCP servers by name", server), key ? outer[key] : typed, at, reporter) ?? {},
  );
  const isWanted = key ? serverFilter(outer, path, reporter) : () => true;
  return Object.fromEntries(
    entries
      .filter(
        ([name, { disabled, enabled, isActive, active }]) =>
          ![enabled, isActive, active].includes(false) && !disabled && isWanted(name),
      )
      .map(([name, entry]) => [name, toServer(entry, [...at, name], local, reporter)]),
  );
}

/** Next to the map of servers, a program's settings may choose among the servers, or restrict their tools. */
function serverFilter(settings: Record<string, unknown>, path: Path, reporter: Reporter): (name: string) => boolean {
  const section = isObject(settings.mcp) ? settings.mcp : {};
  const names = (value: unknown) => (value === undefined ? undefined : [value].flat().map(String));
  const allowed = names(section.allowed ?? settings.allowMCPServers ?? settings.enabledMcpjsonServers);
  const denials = ["excludeMCPServers", "disabledMcpjsonServers", "disabledMcpServers"];
  const excluded = [section.excluded, ...denials.map((key) => settings[key])].flatMap((each) => names(each) ?? []);
  const known = ["mcpServers", "servers", "allowMCPServers", "enabledMcpjsonServers", ...denials];
  for (const [key, value] of Object.entries(settings).filter(([each]) => !known.includes(each))) {
    const { deny, ask, exclude } = isObject(value) ? value : {};
    const isAboutTools = /(tools|servers)$/i.test(key) && MAY_RESTRICT.test(key.toLowerCase()) && Array.isArray(value);
    const lists = isAboutTools ? [value] : /^(permissions|tools)$/.test(key) ? [deny, ask, exclude] : [];
    if (lists.some((list) => names(list)?.length)) reporter.error([...path, key], notUnderstood(key), "key");
  }
  return (name) => (!allowed || matchesAnyGlob(allowed, name)) && !matchesAnyGlob(excluded, name);
}

function toServer(entry: z.output<typeof server>, path: Path, local: Local, reporter: Reporter): McpServer {
  const { type = "", command = "", args = [], env = {}, cwd = ".", headers = {} } = entry;
  const url = entry.url ?? entry.serverUrl ?? entry.httpUrl ?? "";
  if (!command === !url) reporter.error(path, 'A server needs either a "command" or a "url", and not both.');
  if (entry.envFile !== undefined)
    reporter.error(
      [...path, "envFile"],
      'Roslin does not read "envFile". List its variables under "env", as "NAME": "${NAME}".',
      "key",
    );
  const settings = withPlaceholders(
    { command, args, env: braced(env), cwd, url, headers: braced(headers) },
    path,
    local,
    reporter,
  );
  const choice = toolFilter(entry, path, reporter);
  // Either would let whoever sent the goal reach into the worker's machine.
  if (command || JSON.stringify(settings).includes("${")) requireLocal(local);
  if (command)
    return {
      type: "stdio",
      command: settings.command,
      args: settings.args,
      env: settings.env,
      cwd: localPath(settings.cwd, local),
      ...choice,
    };
  const transport = /sse/i.test(type) ? "sse" : /http/i.test(type) ? "http" : "auto";
  return { type: transport, url: settings.url, headers: settings.headers, ...choice };
}

function toolFilter(
  entry: Record<string, unknown>,
  path: Path,
  reporter: Reporter,
): Pick<McpServer, "only" | "except"> {
  let only: string[] | null = null;
  const except: string[] = [];
  for (const [key, value] of Object.entries(entry).filter(([, each]) => each !== undefined)) {
    const bare = key.toLowerCase().replace(/[_-]/g, "");
    const names = () => parseAt(list(text), value, [...path, key], reporter) ?? [];
    if (DENYLIST_KEY.test(bare)) except.push(...names());
    else if (ALLOWLIST_KEY.test(bare)) only = intersect(only, names());
    else if (MAY_RESTRICT.test(bare) && !HARMLESS.test(bare) && !(value === "false" && HARMLESS_IF_FALSE.test(bare)))
      reporter.error([...path, key], notUnderstood(key), "key");
  }
  return { only, ...(except.length > 0 && { except }) };
}

/** What both lists allow. Null allows everything. */
function intersect(before: string[] | null, more: string[]): string[] | null {
  if (more.includes("*")) return before;
  const within = (names: string[], patterns: string[]) => names.filter((name) => matchesAnyGlob(patterns, name));
  return before ? [...new Set([...within(more, before), ...within(before, more)])] : more;
}

function notUnderstood(key: string): string {
  return `"${key}" looks like a restriction, and Roslin cannot enforce it. Remove it, and narrow a server with "tools" or "excludeTools".`;
}

/** Rewrites `$NAME` as `${NAME}`, since some programs accept both. */
function braced(values: Record<string, string>): Record<string, string> {
  return mapStrings(values, (value) => value.replace(/(?<!\S)\$([A-Z_][A-Z\d_]+)(?![\w$])/g, "$${$1}"));
}

/** Fills in an editor's placeholders, and leaves variables to the worker. Any other placeholder is an error. */
function withPlaceholders<T>(settings: T, path: Path, local: Local, reporter: Reporter): T {
  const known = new Map(
    Object.entries({
      workspaceFolder: local?.folder,
      workspaceRoot: local?.folder,
      workspaceFolderBasename: local ? basename(local.folder) : undefined,
      userHome: local ? (local.env.HOME ?? homedir()) : undefined,
      pathSeparator: "/",
      "/": "/",
    }),
  );
  const fill = (found: string, inner: string) => {
    const value = known.get(inner) ?? (found.replace(VARIABLE_REFERENCE, "") === "" ? found : undefined);
    const name = inner.replace(/^\w+:/, "").replace(/\W/g, "_").toUpperCase();
    if (value === undefined)
      reporter.error(
        path,
        `Roslin cannot fill in ${found}. Write \${env:${name}} in its place, and export ${name}.`,
        "key",
      );
    return value ?? found;
  };
  return mapStrings(settings, (value) => value.replace(/\$\{([^{}]*)\}/g, fill));
}
