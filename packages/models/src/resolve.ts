import { RoslinError } from "@roslin/base";
import { type ModelProfile, modelName, parseModelName } from "@roslin/protocol";
import { type Env, isFromDotenv, type Progress } from "@roslin/system";
import { type Adapter, type AdapterName, type Endpoint, originOf } from "./endpoint.ts";
import { innermostMessage } from "./errors.ts";
import { familyOf } from "./families.ts";
import { Model } from "./model.ts";
import { priceListing } from "./prices.ts";
import { listModels, probe } from "./probe.ts";
import { type HostedProvider, PRESETS, UNKNOWN_CONTEXT } from "./providers.ts";
import { baseUrlOf, type Server, serverOf } from "./server.ts";

const LIST_TIMEOUT_MS = 10_000;
const PROBE_TIMEOUT_MS = 10_000;
const OLLAMA_TIMEOUT_MS = 1000;
/** A model may think, or a local one read its prompt, for minutes without sending anything. */
const DEFAULT_TIMEOUT_MS = 290_000;

/** With no model named, the first of these whose key is set is used. */
const CHOSEN_BY_KEY: HostedProvider[] = ["anthropic", "openai", "openrouter", "groq"];

/** An SDK is loaded when it is first needed: each takes longer to load than the rest of the worker. */
const ADAPTERS: Record<Exclude<AdapterName, "local">, () => Promise<Adapter>> = {
  anthropic: async () => (await import("./adapters/anthropic.ts")).anthropic,
  responses: async () => (await import("./adapters/responses.ts")).responses,
  chat: async () => (await import("./adapters/chat.ts")).chat,
};

/** Resolves a profile, or for null the default model of the environment. Returns null if there is no model. */
export async function resolveModel(choice: ModelProfile | null, env: Env, progress: Progress): Promise<Model | null> {
  const profile = choice ?? (await discover(env));
  if (profile === null || profile.provider === "none") return null;
  if (profile.provider === "local") {
    const { id, origin, context, adapter } = await (await import("./local/open.ts")).openLocal(profile, env, progress);
    const settings = { ...profile, id, context, toolCalls: "text" as const, concurrency: 1 };
    const server = { baseUrl: origin, key: null, keySource: "", headers: {}, secrets: [] };
    const { pricing } = await priceListing(profile);
    return new Model({ ...describe(settings, { ...server, adapter: "local" }), pricing }, async () => adapter, {});
  }

  const preset = PRESETS[profile.provider];
  const server = serverOf(profile, profile.provider, env);
  // Any other server that is called `openai` only imitates it.
  const isImitation = profile.provider === "openai" && server.baseUrl !== preset.baseUrl;
  const adapter = profile.api ?? (isImitation ? "chat" : preset.adapter);
  if (profile.provider === "azure" && !profile.id)
    throw new RoslinError("setup", "Azure needs the name of a deployment, as in azure/DEPLOYMENT.");
  const pinned = {
    ...profile,
    id: profile.id ?? (isImitation ? undefined : preset.defaultId) ?? (await firstModel(server)),
  };
  const { pricing, context: listed, standIn } = await priceListing(pinned, server.baseUrl);
  const endpoint = { ...describe(pinned, { ...server, adapter }), pricing };

  const isSelfHosted = profile.provider === "ollama" || (server.baseUrl !== preset.baseUrl && !preset.keyHeader);
  return new Model(endpoint, (name) => ADAPTERS[name as keyof typeof ADAPTERS](), {
    listedContext: listed,
    guessedContext: isImitation && endpoint.family.maker === "other" ? UNKNOWN_CONTEXT : preset.context,
    standIn,
    probe: isSelfHosted ? () => probe(endpoint, PROBE_TIMEOUT_MS) : undefined,
  });
}

/** The providers that an environment has a key or an address for, and "default" if it chooses a model by itself. */
export async function modelsOffered(env: Env): Promise<string[]> {
  const providers = Object.entries(PRESETS).filter(
    ([, { keyEnv = "", baseUrlEnv = "" }]) => env[keyEnv]?.trim() || env[baseUrlEnv],
  );
  const discovered = await discover(env);
  return [...providers.map(([name]) => name), ...(discovered && discovered.provider !== "none" ? ["default"] : [])];
}

async function discover(env: Env): Promise<ModelProfile | null> {
  if (env.ROSLIN_MODEL) return parseModelName(env.ROSLIN_MODEL);
  const keyed = CHOSEN_BY_KEY.filter((name) => env[PRESETS[name].keyEnv ?? ""]?.trim());
  // The user's own key comes before one from the folder's .env, which could send their work to another account.
  const provider = keyed.find((name) => !isFromDotenv(PRESETS[name].keyEnv ?? "", env)) ?? keyed[0];
  if (provider) return { provider };
  if (env.OPENAI_BASE_URL) return { provider: "openai" };
  const ollama = { baseUrl: baseUrlOf("ollama", env), key: null };
  const [id] = await listModels(ollama, OLLAMA_TIMEOUT_MS).catch(() => []);
  if (id) return { provider: "ollama", id };
  // Many people have this key for other programs, so it does not take work away from a server of their own.
  return env.GEMINI_API_KEY?.trim() ? { provider: "google" } : null;
}

function describe(
  profile: ModelProfile & { id: string },
  server: Server & { adapter: AdapterName },
): Omit<Endpoint, "pricing"> {
  // A limit that is given as a parameter has to be known to the budget, and named as the server wants it.
  const { max_tokens, max_completion_tokens, max_output_tokens, ...params } = profile.params ?? {};
  const maxOutput =
    profile.maxOutput ?? (Number(max_tokens ?? max_completion_tokens ?? max_output_tokens) || undefined);
  return {
    ...server,
    name: modelName(profile),
    profile: { ...profile, maxOutput },
    origin: originOf({ ...server, id: profile.id }),
    id: profile.id,
    family: familyOf(profile.id),
    params,
    timeoutMs: profile.timeoutMs ?? DEFAULT_TIMEOUT_MS,
  };
}

async function firstModel(server: Server): Promise<string> {
  const { baseUrl } = server;
  const [id] = await listModels(server, LIST_TIMEOUT_MS).catch((error) => {
    const fix = `Check the URL${new URL(baseUrl).pathname === "/" ? ", which usually ends in /v1," : ""} and the key, or name a model.`;
    throw new RoslinError("setup", `Cannot list the models at ${baseUrl}: ${innermostMessage(error)}. ${fix}`);
  });
  if (id) return id;
  throw new RoslinError("setup", `${baseUrl} lists no models. Load one there, or name it with --model.`);
}
