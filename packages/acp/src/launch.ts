import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { listNames, mapStrings, parsedOrText, RoslinError } from "@roslin/base";
import type { AgentSpec } from "@roslin/protocol";
import { type Env, pick, readTextFile } from "@roslin/system";
import type { Launch } from "./bridge/routes.ts";
import { presetOf } from "./presets/index.ts";
import type { EndpointAccess } from "./presets/preset.ts";

/** A shorter text in a file of credentials is a name or a date. */
const MIN_SECRET_CHARS = 32;

export type Login = Pick<Launch, "env" | "files"> & { secrets: string[] };

/** The user's own login for a preset. An agent that has no preset gets what it needs from its `env`. */
export function readLogin(agent: AgentSpec, machineEnv: Env): Login {
  const { variables = [], files: paths = [] } = presetOf(agent)?.login ?? {};
  const home = machineEnv.HOME || homedir();
  const env = pick(machineEnv, (name) => variables.includes(name) && Boolean(machineEnv[name]));
  const found = paths.filter((path) => existsSync(join(home, path)));
  if (agent.preset && found.length + Object.keys(env).length === 0) {
    const places = listNames([...paths.map((path) => `~/${path}`), ...variables]);
    throw new RoslinError("setup", `${agent.preset} has no login on this machine, in ${places}. Log in with it first.`);
  }
  const files = Object.fromEntries(found.map((path) => [path, readTextFile(join(home, path))]));
  const secrets = Object.values(env);
  mapStrings(Object.values(files).map(parsedOrText), (text) => {
    if (text.length >= MIN_SECRET_CHARS) secrets.push(text);
    return text;
  });
  return { env, files, secrets };
}

/** How to start an agent: with the metered endpoint, or with a login. The goal's own settings come last. */
export function launchOf(agent: AgentSpec, access: EndpointAccess | Login, mustAsk: boolean): Launch {
  const endpoint = "origin" in access ? access : null;
  const { env, files } = "origin" in access ? { env: variablesFor(access), files: {} } : access;
  const logins = endpoint ? [] : Object.keys({ ...env, ...files });
  const preset = presetOf(agent)?.configure({ endpoint, logins, mustAsk }) ?? {};
  return {
    command: agent.command,
    args: [...(preset.args ?? []), ...agent.args],
    env: { ...env, ...preset.env, ...agent.env },
    files: { ...files, ...preset.files },
  };
}

function variablesFor({ origin, key, model }: EndpointAccess): Record<string, string> {
  return {
    OPENAI_BASE_URL: `${origin}/v1`,
    OPENAI_API_KEY: key,
    OPENAI_MODEL: model,
    ANTHROPIC_BASE_URL: origin,
    ANTHROPIC_API_KEY: key,
    ANTHROPIC_MODEL: model,
  };
}
