import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { RoslinError, Serial } from "@roslin/base";
import { runService } from "@roslin/system";
import type { EmbedderControl } from "./local.ts";

/** Such models are trained on texts of up to this length. */
const MAX_TOKENS = 256;

// The parts of the two libraries that are used here. They are fetched on first use, so their types are not available.
interface Onnx {
  env: { wasm: { numThreads: number } };
  Tensor: new (type: "int64", data: BigInt64Array, shape: number[]) => unknown;
  InferenceSession: { create(weights: Uint8Array): Promise<Session> };
}
interface Session {
  inputNames: string[];
  outputNames: string[];
  run(feeds: object): Promise<Record<string, { data: Float32Array }>>;
}
interface Tokenizers {
  Tokenizer: new (tokenizer: unknown, settings: unknown) => { encode(text: string): { ids: number[] } };
}

async function load({ modules, weights, tokenizer, settings }: Parameters<EmbedderControl["load"]>[0]) {
  const fetched = createRequire(join(modules, "index.js"));
  const onnx = fetched("onnxruntime-web") as Onnx;
  const { Tokenizer } = fetched("@huggingface/tokenizers") as Tokenizers;
  const json = (path: string): unknown => JSON.parse(readFileSync(path, "utf8"));
  const encoder = new Tokenizer(json(tokenizer), json(settings));
  onnx.env.wasm.numThreads = 1;
  const session = await onnx.InferenceSession.create(readFileSync(weights));

  /** The mean of a text's token vectors. Texts are not batched, because padding changes a quantized model's results. */
  return async (text: string): Promise<number[]> => {
    const all = encoder.encode(text).ids;
    const ids = all.length > MAX_TOKENS ? [...all.slice(0, MAX_TOKENS - 1), ...all.slice(-1)] : all;
    const cell = (input: string, id: number) => (input === "input_ids" ? id : Number(input === "attention_mask"));
    const tensor = (input: string) =>
      new onnx.Tensor(
        "int64",
        BigInt64Array.from(ids, (id) => BigInt(cell(input, id))),
        [1, ids.length],
      );
    const outputs = await session.run(Object.fromEntries(session.inputNames.map((input) => [input, tensor(input)])));
    const data = outputs[session.outputNames[0] ?? ""]?.data ?? new Float32Array();
    const mean = new Array<number>(data.length / ids.length).fill(0);
    for (const [at, value] of data.entries()) (mean[at % mean.length] as number) += value / ids.length;
    return mean;
  };
}

// The embedder is a separate process, because the model blocks the event loop, and the worker has a lease to renew.
runService<EmbedderControl>("embedder", ({ signal }) => {
  // An orderly exit would wait for V8 to finish compiling the runtime, and there is nothing to save.
  signal.addEventListener("abort", () => process.kill(process.pid, "SIGKILL"));
  const queue = new Serial();
  let embed: Awaited<ReturnType<typeof load>> | undefined;
  return {
    async load(files) {
      embed = await load(files);
      return null;
    },
    embed: (texts) =>
      queue.run(async () => {
        if (!embed) throw new RoslinError("internal", "No model has been loaded.");
        const vectors: number[][] = [];
        for (const text of texts) vectors.push(await embed(text));
        return vectors;
      }),
  };
});
