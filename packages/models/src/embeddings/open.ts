import { RoslinError } from "@roslin/base";
import type { Embedder, GateSettings, ModelProfile, Spending } from "@roslin/protocol";
import type { Env, Progress } from "@roslin/system";
import { innermostMessage } from "../errors.ts";
import { fetchJson } from "../json.ts";
import { gateOf } from "../model.ts";
import { priceListing } from "../prices.ts";
import { type Server, serverOf } from "../server.ts";

const DEFAULT_IDS: Partial<Record<ModelProfile["provider"], string>> = {
  openai: "text-embedding-3-small",
  google: "gemini-embedding-001",
  ollama: "nomic-embed-text",
};
const TIMEOUT_MS = 30_000;

interface Embeddings {
  data?: { index?: number; embedding?: number[] }[];
  usage?: { prompt_tokens?: unknown };
}

export interface MeteredEmbedder extends Embedder {
  /** `onCounted` is given the tokens of the request, if the server counts them. */
  embed(texts: string[], onCounted?: (tokens: number) => void): Promise<Float32Array[]>;
  /** Unset for a model that runs on this machine. */
  meter?: { gate: GateSettings; charge(tokens: number, estimated: boolean): Spending };
  secrets?: string[];
}

/** Fetches what the model needs, and checks that it has a key. Its vectors have length 1. */
export async function openEmbedder(profile: ModelProfile, env: Env, progress: Progress): Promise<MeteredEmbedder> {
  const { provider, params } = profile;
  if (provider === "local") return normalized(await (await import("./local.ts")).openLocal(profile.id, env, progress));
  const id = profile.id ?? DEFAULT_IDS[provider];
  if (provider === "none" || provider === "anthropic" || id === undefined) {
    const forms = "local, openai/ID, ollama/ID, or a profile for any server that has OpenAI's /embeddings";
    throw new RoslinError("setup", `"embeddings" takes ${forms}.`);
  }
  const server = serverOf(profile, provider, env);
  // A parameter such as `dimensions` changes the vectors as much as another id does.
  const name = `${provider}/${id}${params ? ` ${JSON.stringify(params)}` : ""}`;
  const embed: MeteredEmbedder["embed"] = (input, onCounted) =>
    request(server, { ...params, model: id, input }, profile.timeoutMs ?? TIMEOUT_MS, onCounted).catch((error) => {
      const why = innermostMessage(error);
      throw new RoslinError("unavailable", `${provider}/${id} gave no embeddings: ${why}`, { cause: error });
    });
  const { pricing } = await priceListing({ ...profile, id }, server.baseUrl);
  const charge = (input: number, estimated: boolean): Spending => {
    const tokens = { input, output: 0, cached: 0 };
    return { tokens, usd: pricing?.cost({ ...tokens, written: 0 }) ?? 0, unpriced: !pricing, estimated };
  };
  return normalized({
    name,
    embed,
    secrets: server.secrets,
    meter: { gate: gateOf({ ...server, id, profile }), charge },
  });
}

async function request(
  server: Server,
  body: { input: string[]; model: string },
  timeoutMs: number,
  onCounted?: (tokens: number) => void,
) {
  const { data, usage } = await fetchJson<Embeddings>(`${server.baseUrl}/embeddings`, server, timeoutMs, body);
  const counted = Number(usage?.prompt_tokens);
  if (Number.isSafeInteger(counted) && counted > 0) onCounted?.(counted);
  const rows = Array.isArray(data) ? data.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0)) : [];
  const vectors = rows.map(({ embedding }) => Float32Array.from(Array.isArray(embedding) ? embedding : []));
  const isValid = (vector: Float32Array) => vector.length > 0 && vector.every(Number.isFinite);
  if (vectors.length === body.input.length && vectors.every(isValid)) return vectors;
  throw new Error("its answer does not hold a vector for each text");
}

function normalized(embedder: MeteredEmbedder): MeteredEmbedder {
  const unit = (vector: Float32Array) => {
    const length = Math.hypot(...vector) || 1;
    return vector.map((value) => value / length);
  };
  return { ...embedder, embed: async (...call) => (await embedder.embed(...call)).map(unit) };
}
