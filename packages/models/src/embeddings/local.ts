import { Memo, messageOf, RoslinError } from "@roslin/base";
import type { Embedder } from "@roslin/protocol";
import {
  type Env,
  Home,
  obtainPackages,
  type Progress,
  plainEnvironment,
  type Service,
  startService,
} from "@roslin/system";
import { obtainFromHub } from "../hub.ts";

/** This model is 23 MB, has the Apache licence, and is made for English. */
const DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2";
/** The WebAssembly build is a third of the size of the native one, and is the same on every machine. */
const RUNTIME = {
  title: "ONNX Runtime",
  size: "35 MB",
  folder: "onnx-1.31.1",
  packages: ["onnxruntime-web@1.31.1", "@huggingface/tokenizers@0.2.0"],
};

export interface EmbedderControl {
  load(request: { modules: string; weights: string; tokenizer: string; settings: string }): null;
  embed(texts: string[]): number[][];
}

/** Fetches a model of the hub. It is loaded when it is first used, in a process that ends with this one. */
export async function openLocal(id: string | undefined, env: Env, progress: Progress): Promise<Embedder> {
  const repository = id ?? DEFAULT_MODEL;
  if (!/^\w[\w.-]*\/\w[\w.-]*$/.test(repository))
    throw new RoslinError(
      "setup",
      `For embeddings, write local, or local/OWNER/REPOSITORY as in local/${DEFAULT_MODEL}.`,
    );
  const fetched = (file: string) => obtainFromHub(repository, file, 'remove "embeddings"', env, progress);
  const files = {
    tokenizer: await fetched("tokenizer.json"),
    settings: await fetched("tokenizer_config.json"),
    weights: await fetched("onnx/model_quantized.onnx"),
    modules: await obtainPackages(RUNTIME, env, progress),
  };
  const services = new Memo<Service<EmbedderControl>>();
  const start = async () => {
    const service = startService<EmbedderControl>("embedder", Home.from(env), plainEnvironment(env));
    void service.exited.then(() => services.forget(""));
    await service.call("load", files).catch(async (error) => {
      await service.stop();
      throw new RoslinError("setup", `${repository} could not be loaded: ${messageOf(error)}`, { cause: error });
    });
    return service;
  };
  return {
    name: `local/${repository}`,
    embed: async (texts) =>
      (await (await services.get("", start)).call("embed", texts)).map((row) => Float32Array.from(row)),
  };
}
