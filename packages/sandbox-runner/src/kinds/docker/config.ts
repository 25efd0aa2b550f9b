import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { messageOf } from "@roslin/base";
import { type Env, type Progress, readTextFile } from "@roslin/system";
import * as z from "zod/mini";

const text = z.nullish(z.string());
const CONFIG = z.object({
  currentContext: text,
  auths: z.nullish(z.record(z.string(), z.object({ auth: text, username: text, password: text, identitytoken: text }))),
  credsStore: text,
  credHelpers: z.nullish(z.record(z.string(), z.string())),
});

/** What Roslin uses of the `docker` command's settings. */
export type DockerConfig = z.infer<typeof CONFIG> & { folder: string };

/** Like the `docker` command, it warns of a damaged file and goes on without it. */
export function readDockerConfig(env: Env, warn: Progress): DockerConfig {
  const folder = env.DOCKER_CONFIG || join(env.HOME || homedir(), ".docker");
  try {
    return { ...readDockerFile(join(folder, "config.json"), CONFIG), folder };
  } catch (error) {
    warn(`Docker's context and logins are not used: ${messageOf(error)}`);
    return { folder };
  }
}

/** Null if the file is missing or empty. */
export function readDockerFile<T>(path: string, shape: z.ZodMiniType<T>): T | null {
  const content = existsSync(path) ? readTextFile(path).trim() : "";
  return content ? parseSecretJson(content, shape, path) : null;
}

/** Its error does not quote the text, as that of `JSON.parse` would. */
export function parseSecretJson<T>(json: string, shape: z.ZodMiniType<T>, what: string): T {
  try {
    return shape.parse(JSON.parse(json));
  } catch {
    throw new Error(`${what} is not the JSON that Docker expects`);
  }
}
