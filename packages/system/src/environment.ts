import type { Env } from "./home.ts";
import { isSecretName } from "./secrets.ts";

/** The variables that say where things are and how to reach the network. None holds a key that Roslin uses. */
export function plainEnvironment(env: Env): Env {
  const wanted = /^(PATH|HOME|USER|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+|DOCKER_\w+|RUSTUP_HOME|APT_CONFIG|ROSLIN_CACHE)$/;
  return pick(forChildProcess(env), (name) => (wanted.test(name) && !isSecretName(name)) || isNetworkSetting(name));
}

/** What a sandbox-runner gets: also the settings of the user's tools, which it passes on without their credentials. */
export function runnerEnvironment(env: Env): Env {
  const wanted = /^(ROSLIN_OVERLAYS|GIT_CONFIG_(GLOBAL|(NO)?SYSTEM)|PIP_CONFIG_FILE|NPM_CONFIG_USER(CONFIG|_AGENT))$/i;
  // These tell Docker's credential helpers where the user's keychain or cloud profile is.
  const forHelpers =
    /^(DBUS_SESSION_BUS_ADDRESS|GNUPGHOME|PASSWORD_STORE_DIR|CLOUDSDK_CONFIG|AWS_(PROFILE|REGION|(CONFIG|SHARED_CREDENTIALS)_FILE))$/;
  return {
    ...pick(forChildProcess(env), (name) => wanted.test(name) || forHelpers.test(name) || isRegistrySetting(name)),
    ...plainEnvironment(env),
  };
}

/** Whether a variable tells a tool where to get packages, which certificates to trust, or whose name to commit under. */
export function isRegistrySetting(name: string): boolean {
  return [
    /^npm_config_((@[\w.-]+:)?registry|cafile|strict_ssl)$/i,
    /^(YARN_(NPM_REGISTRY_SERVER|REGISTRY)|COREPACK_NPM_REGISTRY)$/,
    /^(PIP_((EXTRA_)?INDEX_URL|TRUSTED_HOST|CERT)|UV_((EXTRA_)?INDEX_URL|(DEFAULT_)?INDEX|NATIVE_TLS))$/,
    /^(GO(PROXY|PRIVATE|NOPROXY|SUMDB|NOSUMDB|INSECURE)|CARGO_(REGISTRIES_\w+_INDEX|HTTP_CAINFO))$/,
    /^GIT_((AUTHOR|COMMITTER)_(NAME|EMAIL)|SSL_CAINFO)$/,
  ].some((pattern) => pattern.test(name));
}

export function isNetworkSetting(name: string): boolean {
  return /^((https?|no|all)_proxy|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE)$/i.test(name);
}

export function pick(env: Env, wanted: (name: string) => boolean): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value !== undefined && wanted(name) ? [[name, value]] : [])),
  );
}

// The origin of each variable is itself stored in variables, because the worker has to know it too.
const FROM_FILE = "ROSLIN_FROM_DOTENV";
const UNTRUSTED_FILE = "ROSLIN_UNTRUSTED_DOTENV";
const INERT = "ROSLIN_INERT_";

/** `exported` with the variables that a `.env` adds. `untrustedFile` is its path, unless the user trusts it. */
export function withDotenv(exported: Env, added: Record<string, string>, untrustedFile: string | undefined): Env {
  return { ...exported, ...added, [FROM_FILE]: Object.keys(added).join(","), [UNTRUSTED_FILE]: untrustedFile };
}

export function isFromDotenv(name: string, env: Env): boolean {
  return namesFromDotenv(env).includes(name);
}

export function sourceOf(name: string, env: Env): string {
  return isFromDotenv(name, env) ? `${name} in .env` : `${name} in the environment`;
}

/** The path of the `.env` that set this variable, if the user has not trusted that file. */
export function untrustedSourceOf(name: string, env: Env): string | undefined {
  return isFromDotenv(name, env) ? env[UNTRUSTED_FILE] : undefined;
}

/**
 * No list can name every variable that some loader or library obeys. So a child process gets those of an untrusted
 * file under other names, which only `fromParentProcess` reads.
 */
export function forChildProcess(env: Env): Env {
  const untrusted = new Set(env[UNTRUSTED_FILE] ? namesFromDotenv(env) : []);
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => [untrusted.has(name) ? INERT + name : name, value]),
  );
}

export function fromParentProcess(env: Env): Env {
  const restore = (name: string) => (name.startsWith(INERT) ? name.slice(INERT.length) : name);
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [restore(name), value]));
}

function namesFromDotenv(env: Env): string[] {
  return env[FROM_FILE] ? env[FROM_FILE].split(",") : [];
}
