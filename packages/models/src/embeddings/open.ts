import { RoslinError } from "@roslin/base";
import type { Embedder, ModelProfile } from "@roslin/protocol";
import type { Env, Progress } from "@roslin/system";
import { innermostMessage } from "../errors.ts";
import { type Server, serverOf } from "../server.ts";
import { fetchJson } from "../transport.ts";

const DEFAULT_IDS: Partial<Record<ModelProfile["provider"], string>> = {
  openai: "text-embedding-3-small",
  ollama: "nomic-embed-text",
};
const TIMEOUT_MS = 30_000;

interface Embeddings {
  data?: { index?: number; embedding?: number[] }[];
}

/** Fetches what the model needs, and checks that it has a key. Its vectors have length 1. */
export async function openEmbedder(profile: ModelProfile, env: Env, progress: Progress): Promise<Embedder> {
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
  const embed = (input: string[]) =>
    request(server, { ...params, model: id, input }, profile.timeoutMs ?? TIMEOUT_MS).catch((error) => {
      const why = innermostMessage(error);
      throw new RoslinError("unavailable", `${provider}/${id} gave no embeddings: ${why}`, { cause: error });
    });
  return normalized({ name, embed });
}

async function request({ baseUrl, key }: Server, body: { input: string[]; model: string }, timeoutMs: number) {
  const { data } = await fetchJson<Embeddings>(`${baseUrl}/embeddings`, key, timeoutMs, body);
  const rows = Array.isArray(data) ? data.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0)) : [];
  const vectors = rows.map(({ embedding }) => Float32Array.from(Array.isArray(embedding) ? embedding : []));
  const isValid = (vector: Float32Array) => vector.length > 0 && vector.every(Number.isFinite);
  if (vectors.length === body.input.length && vectors.every(isValid)) return vectors;
  throw new Error("its answer does not hold a vector for each text");
}

function normalized({ name, embed }: Embedder): Embedder {
  const unit = (vector: Float32Array) => {
    const length = Math.hypot(...vector) || 1;
    return vector.map((value) => value / length);
  };
  return { name, embed: async (texts) => (await embed(texts)).map(unit) };
}
