import type { Endpoint } from "./endpoint.ts";
import { fetchJson } from "./transport.ts";

type Access = Pick<Endpoint, "baseUrl" | "key">;

/** A listed model. OpenRouter, vLLM, Groq and Ollama each name these fields differently. */
interface Entry {
  id?: string;
  name?: string;
  context_length?: unknown;
  max_model_len?: unknown;
  context_window?: unknown;
  owned_by?: string;
}

const PROBE_TIMEOUT_MS = 2000;

/** The ids of a server's chat models. Nothing in this file loads an SDK, which would slow every start. */
export async function listModels(server: Access, timeoutMs: number): Promise<string[]> {
  const { data } = await get<{ data: Entry[] }>(server, `${server.baseUrl}/models`, timeoutMs);
  return data.flatMap(({ id }) => (id && !id.includes("embed") ? [id] : []));
}

/** What a server says of the model that it runs. */
export interface ServerFacts {
  context?: number;
  /** llama.cpp drops the tools silently when a model's chat template has no place for them. */
  ignoresTools?: boolean;
  /** The server can constrain a reply with a GBNF grammar. */
  takesGrammar?: boolean;
}

interface LlamaProps {
  default_generation_settings: { n_ctx: unknown };
  chat_template_caps?: { supports_tools?: boolean };
}

/** Asks a server about its model. If it gives no valid answer, the facts are left unset. */
export async function probe(endpoint: Endpoint): Promise<ServerFacts> {
  const { context, ...facts } = await ask(endpoint).catch(() => ({ context: undefined }));
  return { ...facts, context: typeof context === "number" && context > 0 ? context : undefined };
}

async function ask(endpoint: Endpoint): Promise<Omit<ServerFacts, "context"> & { context: unknown }> {
  const { baseUrl, id, profile } = endpoint;
  const root = baseUrl.replace(/\/v1$/, "");
  if (profile.provider === "ollama") {
    const { models } = await get<{ models: Entry[] }>(endpoint, `${root}/api/ps`);
    return { context: models.find(({ name }) => name === id || name === `${id}:latest`)?.context_length };
  }
  const { data } = await get<{ data: Entry[] }>(endpoint, `${baseUrl}/models`);
  if (data[0]?.owned_by === "llamacpp") {
    const props = await get<LlamaProps>(endpoint, `${root}/props`);
    const ignoresTools = props.chat_template_caps?.supports_tools === false;
    return { context: props.default_generation_settings.n_ctx, ignoresTools, takesGrammar: true };
  }
  const entry = data.find((each) => each.id === id);
  return { context: entry?.context_length ?? entry?.max_model_len ?? entry?.context_window };
}

function get<T>({ key }: Access, url: string, timeoutMs = PROBE_TIMEOUT_MS): Promise<T> {
  return fetchJson(url, key, timeoutMs);
}
