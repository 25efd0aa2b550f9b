import { messageOf, oneLine } from "@roslin/base";
import { type Env, runProgram, which } from "@roslin/system";
import * as z from "zod/mini";
import { type DockerConfig, parseSecretJson } from "./config.ts";

/** Docker keeps the login for its Hub under this name. */
export const DOCKER_HUB = "https://index.docker.io/v1/";
const HELPER_ANSWER = z.object({ Username: z.string(), Secret: z.string() });
/** A helper may wait for the user to unlock a keychain. */
const HELPER_MS = 60_000;

/** A login as the engine takes it. */
export interface Login {
  serveraddress: string;
  username?: string;
  password?: string;
  identitytoken?: string;
}

/** The registry of an image, as `docker login` names it. */
export function registryOf(image: string): string {
  const host = /^([^/]*[.:A-Z][^/]*|localhost)\//.exec(image)?.[1] ?? "docker.io";
  return /^(index\.)?docker\.io$/.test(host) ? DOCKER_HUB : host;
}

/** What `docker login` has stored for a registry, or null. A helper that fails throws. */
export async function loginFor(registry: string, config: DockerConfig, env: Env): Promise<Login | null> {
  const helper = entryFor(registry, config.credHelpers) ?? config.credsStore;
  if (helper) return askHelper(`docker-credential-${helper}`, registry, env);
  const { auth, identitytoken, ...typed } = entryFor(registry, config.auths) ?? {};
  const decoded = /^([^:]*):(.*)$/s.exec(Buffer.from(auth ?? "", "base64").toString());
  const [username, password] = decoded ? decoded.slice(1) : [typed.username, typed.password];
  if (!password && !identitytoken) return null;
  return {
    serveraddress: registry,
    ...(username && { username }),
    ...(password && { password }),
    ...(identitytoken && { identitytoken }),
  };
}

/** Older versions of Docker stored a registry as a URL. */
function entryFor<T>(registry: string, entries: Record<string, T> | null | undefined): T | undefined {
  const hostIn = (key: string) => key.replace(/^https?:\/\/|\/.*/g, "");
  const all = Object.entries(entries ?? {});
  return (all.find(([key]) => key === registry) ?? all.find(([key]) => hostIn(key) === hostIn(registry)))?.[1];
}

async function askHelper(name: string, registry: string, env: Env): Promise<Login | null> {
  // A name with a path in it could lead to a file that a clone has written.
  const program = !name.includes("/") && which(name, env);
  if (!program) throw new Error(`${name} is not on the PATH`);
  const answer = await runProgram(program, ["get"], { env, input: registry, timeout: HELPER_MS }).catch((error) => {
    if (messageOf(error).includes("credentials not found")) return null;
    throw new Error(`${name} failed: ${oneLine(messageOf(error), 200)}`);
  });
  if (answer === null) return null;
  const { Username, Secret } = parseSecretJson(answer, HELPER_ANSWER, `the answer of ${name}`);
  if (!Secret) return null;
  const secret = Username === "<token>" ? { identitytoken: Secret } : { username: Username, password: Secret };
  return { serveraddress: registry, ...secret };
}
