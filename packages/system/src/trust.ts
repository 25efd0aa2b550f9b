import { listNames, RoslinError } from "@roslin/base";
import { type McpServer, PROVIDERS } from "@roslin/protocol";
import { isFromDotenv, isNetworkSetting, untrustedSourceOf } from "./environment.ts";
import type { Env } from "./home.ts";
import { isSecretName } from "./secrets.ts";
import { variablesIn } from "./variables.ts";

// A `.env` may have come with a cloned repository, or a clone may have written it. Until the user trusts it, it can
// supply keys and plain values. It cannot choose where the user's keys, goals or files go, or what runs unsandboxed.

/** Variables that set where Roslin stores, sends or fetches things. */
const LOCATIONS =
  /^(ROSLIN_(?!MODEL$)\w+|HOME|TMPDIR|XDG_\w+|DOCKER_(HOST|CONTEXT|CONFIG|CERT_PATH|TLS_VERIFY)|OLLAMA_HOST|SEARXNG_URL|HF_ENDPOINT|APT_CONFIG|RUSTUP_HOME|npm_config_\w+)$/i;
/** Variables that set what code programs load. */
const LOADERS =
  /^(PATH|BASH_ENV|NODE_(OPTIONS|PATH|TLS_REJECT_UNAUTHORIZED|USE_ENV_PROXY)|(LD|DYLD)_(PRELOAD|AUDIT|LIBRARY_PATH|INSERT_LIBRARIES)|OPENSSL_CONF)$/;

/** Throws `untrusted` if an untrusted file set any of these variables. */
export function requireTrusted(env: Env, names: string[]): void {
  const untrusted = [...new Set(names)].filter((name) => untrustedSourceOf(name, env));
  const file = untrustedSourceOf(untrusted[0] ?? "", env);
  if (!file) return;
  const risk = "That can change where your keys, goals or files go, or what runs outside a sandbox";
  const fix = "If the file is your own, add --env-file .env (in the library, envFile).";
  throw new RoslinError("untrusted", `${file} sets ${listNames(untrusted)}. ${risk}. ${fix}`);
}

/** Whether these are keys that the file itself supplies. It may then also say where they go. */
export function areKeysOfDotenv(env: Env, keys: string[]): boolean {
  return keys.length > 0 && keys.every((name) => isFromDotenv(name, env));
}

/** The variables that are set, and that only a trusted source may set, whatever the goal is. */
export function sensitiveVariables(env: Env): string[] {
  const providers = PROVIDERS.filter((name) => name !== "google" && name !== "azure");
  const isSensitive = (name: string) => {
    const provider = providers.find((each) => name === `${each.toUpperCase()}_BASE_URL`);
    if (provider) return !areKeysOfDotenv(env, [keyOf(provider)]);
    if (name === "AZURE_OPENAI_ENDPOINT") return !areKeysOfDotenv(env, [keyOf("azure")]);
    return name === "ROSLIN_MODEL"
      ? divertsModel(env)
      : LOCATIONS.test(name) || LOADERS.test(name) || isNetworkSetting(name);
  };
  return Object.keys(env).filter(isSensitive);
}

function keyOf(provider: string): string {
  const prefix = provider === "google" ? "GEMINI" : provider === "azure" ? "AZURE_OPENAI" : provider.toUpperCase();
  return `${prefix}_API_KEY`;
}

/** Whether ROSLIN_MODEL names weights to load, or selects the file's key although the user has one. */
function divertsModel(env: Env): boolean {
  const model = env.ROSLIN_MODEL ?? "";
  const hasOwnKey = PROVIDERS.map(keyOf).some((name) => env[name] && !isFromDotenv(name, env));
  return /^local\/|\.gguf$/i.test(model) || (hasOwnKey && isFromDotenv(keyOf(model.split("/")[0] ?? ""), env));
}

/** Checks the variables that one program gets. If one is the user's key, any plain value could redirect that key. */
export function requireTrustedBesideKeys(env: Env, names: string[]): void {
  const hasOwnKey = names.some((name) => isSecretName(name) && env[name] && !isFromDotenv(name, env));
  if (hasOwnKey)
    requireTrusted(
      env,
      names.filter((name) => !isSecretName(name)),
    );
}

export function requireTrustedServer(env: Env, server: McpServer): void {
  const all = variablesIn(server);
  requireTrustedBesideKeys(env, all);
  if (server.type === "stdio") {
    const loaded = Object.entries(server.env).filter(([name]) => LOADERS.test(name));
    requireTrusted(env, [
      ...variablesIn([server.command, loaded]),
      ...variablesIn(server.args).filter((name) => !isSecretName(name)),
    ]);
  } else if (!areKeysOfDotenv(env, all.filter(isSecretName))) {
    requireTrusted(env, variablesIn(server.url));
  }
}
