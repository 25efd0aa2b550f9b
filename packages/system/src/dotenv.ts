import { createHash } from "node:crypto";
import { existsSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { parse } from "dotenv";
import { pick, withDotenv } from "./environment.ts";
import { replaceFile } from "./files.ts";
import { type Env, Home } from "./home.ts";
import { readTextFile } from "./text-file.ts";
import { requireTrusted, sensitiveVariables } from "./trust.ts";

export interface Environment {
  env: Env;
  /** The `.env` files that may hold keys: the one that was read, and the folder's own. */
  files: string[];
}

/**
 * Adds the variables of `ownFile`, or else of the `.env` in `folder`, to the exported ones, which win unless they are
 * empty. Throws `untrusted` if the folder's file sets a sensitive variable and the user has not trusted it.
 */
export function loadEnvironment(exported: Env, folder: string, ownFile?: string): Environment {
  const found = dotenvIn(folder);
  const file = ownFile === undefined ? found : resolve(folder, ownFile);
  if (file === undefined) return { env: exported, files: [] };
  const text = readTextFile(file);
  const variables = parse(text);
  const added = pick(variables, (name) => !exported[name] && variables[name] !== "");
  const isOwn = ownFile !== undefined || existsSync(trustRecord(exported, file, text));
  const env = withDotenv(exported, added, isOwn ? undefined : file);
  requireTrusted(env, sensitiveVariables(env));
  return { env, files: [...new Set([file, found ?? file])].filter(isFile) };
}

/** Reads the folder's `.env` for the user to review. `trust` applies only to that content at that path. */
export function reviewDotenv(exported: Env, folder: string) {
  const file = join(folder, ".env");
  const text = readTextFile(file);
  const trust = () => {
    Home.from(exported).folder("trusted");
    replaceFile(trustRecord(exported, file, text), `${file}\n`);
  };
  return { variables: parse(text), trust };
}

function dotenvIn(folder: string): string | undefined {
  // A Python virtual environment is often a folder of that name.
  return [join(folder, ".env")].find(isFile);
}

function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}

/** The record is in the home that the exported variables name, since the file may name another. */
function trustRecord(exported: Env, file: string, text: string): string {
  const digest = createHash("sha256")
    .update(`${realpathSync(file)}\0${text}`)
    .digest("hex");
  return join(Home.from(exported).path, "trusted", digest);
}
