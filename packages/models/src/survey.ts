import { oneLine } from "@roslin/protocol";
import type { Endpoint } from "./endpoint.ts";

type Server = Pick<Endpoint, "baseUrl" | "key">;

/** Under the names that OpenRouter, vLLM, Groq and Ollama give to a model and its window. */
interface Entry {
  id?: string;
  name?: string;
  context_length?: unknown;
  max_model_len?: unknown;
  context_window?: unknown;
  owned_by?: string;
}

const GLANCE_MS = 2000;

/** The ids of a server's chat models. Like all here it does without the SDK, which would slow every start. */
export async function listModels(server: Server, timeoutMs: number): Promise<string[]> {
  const { data } = await get<{ data: Entry[] }>(server, `${server.baseUrl}/models`, timeoutMs);
  return data.flatMap(({ id }) => (id && !id.includes("embed") ? [id] : []));
}

/** The window that a server runs its model with, if it will say. */
export async function askWindow(endpoint: Endpoint): Promise<number | undefined> {
  const window = await statedWindow(endpoint).catch(() => undefined);
  return typeof window === "number" && window > 0 ? window : undefined;
}

async function statedWindow(endpoint: Endpoint): Promise<unknown> {
  const { baseUrl, id, profile } = endpoint;
  const root = baseUrl.replace(/\/v1$/, "");
  if (profile.provider === "ollama") {
    const { models } = await get<{ models: Entry[] }>(endpoint, `${root}/api/ps`);
    return models.find(({ name }) => name === id || name === `${id}:latest`)?.context_length;
  }
  const { data } = await get<{ data: Entry[] }>(endpoint, `${baseUrl}/models`);
  if (data[0]?.owned_by === "llamacpp") {
    const settings = await get<{ default_generation_settings: { n_ctx: unknown } }>(endpoint, `${root}/props`);
    return settings.default_generation_settings.n_ctx;
  }
  const entry = data.find((each) => each.id === id);
  return entry?.context_length ?? entry?.max_model_len ?? entry?.context_window;
}

async function get<T>({ key }: Server, url: string, timeoutMs = GLANCE_MS): Promise<T> {
  const headers = key === null ? undefined : { authorization: `Bearer ${key}` };
  const response = await fetch(url, { headers, signal: AbortSignal.timeout(timeoutMs) });
  if (response.ok) return (await response.json()) as T;
  const said = await response.text();
  throw new Error(`it answered ${response.status} ${oneLine(key ? said.replaceAll(key, "…") : said, 200)}`);
}
