import { statSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import type { Env } from "./home.ts";
import { readTextFile } from "./text-file.ts";

export interface Environment {
  env: Env;
  /** The `.env` file that was read, if there was one. */
  file: string | null;
}

/** Names the variables that came from `.env`, so that an error can say where a wrong key was found. */
const FROM_FILE = "ROSLIN_FROM_DOTENV";

/** The process's variables over those of `.env` in `folder`. An empty variable counts as unset. */
export function loadEnvironment(exported: Env, folder: string): Environment {
  const file = join(folder, ".env");
  // A Python virtual environment is often a folder of that name.
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return { env: exported, file: null };
  const added = Object.entries(parse(readTextFile(file))).filter(([name]) => !exported[name]);
  const names = added.map(([name]) => name).join(",");
  return { env: { ...exported, ...Object.fromEntries(added), [FROM_FILE]: names }, file };
}

export function sourceOf(name: string, env: Env): string {
  return env[FROM_FILE]?.split(",").includes(name) ? `${name} in .env` : `${name} in the environment`;
}

/**
 * The values to keep out of journals and logs: those of `named`, and of every API key. A wider net would do harm:
 * with POSTGRES_PASSWORD=postgres, that word would be masked in every command that a model writes.
 */
export function secretsIn(env: Env, named: string[] = []): string[] {
  const isSecret = (name: string) => name.endsWith("API_KEY") || named.includes(name);
  return Object.entries(env).flatMap(([name, value]) => (value && isSecret(name) ? [value.trim()] : []));
}

/** The variables that say where things are and how to reach the network. Nothing in them is a credential of ours. */
export function plainEnvironment(env: Env): Env {
  const wanted = /^(PATH|HOME|USER|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+|DOCKER_\w+|RUSTUP_HOME|APT_CONFIG|ROSLIN_CACHE)$/;
  return pick(env, (name) => wanted.test(name) || isNetworkSetting(name));
}

export function isNetworkSetting(name: string): boolean {
  return /^((https?|no|all)_proxy|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE)$/i.test(name);
}

export function pick(env: Env, wanted: (name: string) => boolean): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value !== undefined && wanted(name) ? [[name, value]] : [])),
  );
}
