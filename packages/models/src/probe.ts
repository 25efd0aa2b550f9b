import type { Endpoint } from "./endpoint.ts";
import { type Credentials, fetchJson } from "./json.ts";

type Access = Pick<Endpoint, "baseUrl"> & Credentials;

/** A listed model. OpenRouter, vLLM, Groq and Ollama each name these fields differently. */
interface Entry {
  id?: string;
  name?: string;
  context_length?: unknown;
  max_model_len?: unknown;
  context_window?: unknown;
  owned_by?: string;
}

/** The ids of a server's chat models. Nothing in this file loads an SDK, which would slow every start. */
export async function listModels(server: Access, timeoutMs: number): Promise<string[]> {
  const { data } = await fetchJson<{ data: Entry[] }>(`${server.baseUrl}/models`, server, timeoutMs);
  return data.flatMap(({ id }) => (id && !id.includes("embed") ? [id] : []));
}

/** What a server says of the model that it runs. */
export interface ServerFacts {
  context?: number;
  /** llama.cpp drops the tools silently when a model's chat template has no place for them. */
  ignoresTools?: boolean;
  ignoresImages?: boolean;
  /** The server can constrain a reply with a GBNF grammar. */
  takesGrammar?: boolean;
}

interface LlamaProps {
  default_generation_settings: { n_ctx: unknown };
  chat_template_caps?: { supports_tools?: boolean };
}

/** Asks a server about its model. Facts that it gives no valid answer for are left unset. Null if it is worth asking again. */
export async function probe(endpoint: Endpoint, timeoutMs: number): Promise<ServerFacts | null> {
  const isOllama = endpoint.profile.provider === "ollama";
  try {
    const { context, ...facts } = await (isOllama ? askOllama : ask)(endpoint, timeoutMs);
    if (isOllama && context === undefined) return null;
    return { ...facts, context: typeof context === "number" && context > 0 ? context : undefined };
  } catch (error) {
    const { name, code } = Object(error);
    return isOllama || name === "TimeoutError" || code === "ECONNREFUSED" || code === "ECONNRESET" ? null : {};
  }
}

type Answer = Omit<ServerFacts, "context"> & { context: unknown };

async function ask(endpoint: Endpoint, timeoutMs: number): Promise<Answer> {
  const { baseUrl, id } = endpoint;
  const { data } = await fetchJson<{ data: Entry[] }>(`${baseUrl}/models`, endpoint, timeoutMs);
  if (data[0]?.owned_by === "llamacpp") {
    const props = await fetchJson<LlamaProps>(`${rootOf(endpoint)}/props`, endpoint, timeoutMs);
    const ignoresTools = props.chat_template_caps?.supports_tools === false;
    return { context: props.default_generation_settings.n_ctx, ignoresTools, takesGrammar: true };
  }
  const entry = data.find((each) => each.id === id);
  return { context: entry?.context_length ?? entry?.max_model_len ?? entry?.context_window };
}

/**
 * Ollama chooses a model's context when it loads it. A request with no prompt loads it as a turn would, which also
 * replaces a copy that another program has loaded with a context of its own.
 */
async function askOllama(endpoint: Endpoint, timeoutMs: number): Promise<Answer> {
  const { id: model } = endpoint;
  const api = `${rootOf(endpoint)}/api`;
  // If either of these fails, the turn itself says why.
  const [shown] = await Promise.all([
    fetchJson<{ capabilities?: string[] }>(`${api}/show`, endpoint, timeoutMs, { model }).catch(() => null),
    fetchJson(`${api}/generate`, endpoint, endpoint.timeoutMs, { model, stream: false }).catch(() => null),
  ]);
  const { models } = await fetchJson<{ models: Entry[] }>(`${api}/ps`, endpoint, timeoutMs);
  const lacks = (capability: string) => shown?.capabilities?.includes(capability) === false;
  const loaded = models.find(({ name }) => name === model || name === `${model}:latest`);
  return { context: loaded?.context_length, ignoresTools: lacks("tools"), ignoresImages: lacks("vision") };
}

function rootOf({ baseUrl }: Endpoint): string {
  return baseUrl.replace(/\/v1$/, "");
}
