import { once } from "node:events";
import { Memo, messageOf, RoslinError } from "@roslin/base";
import {
  assistantMessage,
  DEFAULT_LOCAL_MODEL,
  type Message,
  type ModelProfile,
  modelName,
  textOf,
} from "@roslin/protocol";
import { type Env, Home, type Progress, plainEnvironment, type Service, startService } from "@roslin/system";
import type { Adapter } from "../endpoint.ts";
import { ModelError } from "../errors.ts";
import { callGrammar } from "../grammar.ts";
import type { EngineControl } from "./engine.ts";
import type { ChatItem, Sampling } from "./llama.ts";
import { obtainRuntime, obtainWeights } from "./runtime.ts";

/** Memory for the context is allocated at the start, and can be as large as the weights. */
const DEFAULT_CONTEXT = 16_384;
const DEFAULT_SAMPLING = { temperature: 0.3, top_p: 0.9 };

interface Opened {
  id: string;
  origin: string;
  context: number;
  adapter: Adapter;
}

/** Profiles that differ only in their parameters share one engine. */
const opened = new Memo<Opened>();

/** Fetches what a local model needs and loads it, in an engine that ends with this process. */
export function openLocal(profile: ModelProfile, env: Env, progress: Progress): Promise<Opened> {
  const { id = DEFAULT_LOCAL_MODEL.id, context = DEFAULT_CONTEXT } = profile;
  return opened.get(`${context} ${id}`, () => open(id, context, env, progress));
}

async function open(id: string, context: number, env: Env, progress: Progress): Promise<Opened> {
  const name = modelName({ provider: "local", id });
  const weights = await obtainWeights(id, env, progress);
  const runtime = await obtainRuntime(env, progress);
  const home = Home.from(env);
  const listeners = new Map<string, () => void>();
  const engines = new Memo<{ service: Service<EngineControl>; context: number }>();
  let requests = 0;

  /** An engine that has died is started again by the next request. */
  const engine = () =>
    engines.get("", async () => {
      const service = startService<EngineControl>("engine", home, plainEnvironment(env), (of) => listeners.get(of)?.());
      const loaded = await service.call("load", { runtime, weights, context }).catch(async (error) => {
        await service.stop();
        const fix = "Check that it is a whole GGUF file, and that it fits in memory.";
        throw new RoslinError("setup", `Cannot load ${weights}: ${messageOf(error).replace(/\.$/, "")}. ${fix}`);
      });
      void service.exited.then(() => engines.forget(""));
      return { service, ...loaded };
    });

  const adapter: Adapter = {
    async complete({ params }, { system, messages }, { tools, maxOutput, signal, onSend, onChunk }) {
      const chat = [{ type: "system" as const, text: system }, ...messages.map(toItem)];
      const grammar = tools.length > 0 ? callGrammar(tools) : null;
      const request = { id: ++requests, chat, grammar, maxOutput, sampling: samplingOf(params) };
      onSend(request);
      const { service } = await engine();
      signal.throwIfAborted();
      listeners.set(String(request.id), onChunk);
      const cancelled = once(signal, "abort").then(async () => {
        await service.call("cancel", { id: request.id });
        throw signal.reason;
      });
      const result = await Promise.race([service.call("generate", request), cancelled]).finally(() =>
        listeners.delete(String(request.id)),
      );
      if (result.type === "overflow") throw new ModelError("overflow", `${name} ran out of context`, { refused: true });
      const { text, isCut, usage } = result;
      return { message: assistantMessage(text), fault: isCut ? "cut" : null, usage };
    },
  };

  progress(`Loading ${name}…`);
  return { id, origin: `local://${home.machineId()}`, context: (await engine()).context, adapter };
}

function toItem(message: Message): ChatItem {
  const text = textOf(message);
  return message.role === "assistant" ? { type: "model", response: [text] } : { type: "user", text };
}

function samplingOf(params: Record<string, unknown>): Sampling {
  const given: Record<string, unknown> = { ...DEFAULT_SAMPLING, ...params };
  const read = (name: string) => (given[name] === undefined ? undefined : Number(given[name]));
  return {
    temperature: read("temperature"),
    topP: read("top_p"),
    topK: read("top_k"),
    minP: read("min_p"),
    seed: read("seed"),
  };
}
