import { closeSync, openSync, readFileSync, readSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const ALIGNMENT = 32;
const VALUE = { u32: 4, i32: 5, f32: 6, bool: 7, text: 8, list: 9 };
const TENSOR = { f32: 0, bf16: 30 };
const TOKEN = { normal: 1, control: 3 };

const NAMES = Object.entries({
  "model.embed_tokens": "token_embd",
  "model.norm": "output_norm",
  "model.layers": "blk",
  post_attention_layernorm: "ffn_norm",
  input_layernorm: "attn_norm",
  "self_attn.q_proj": "attn_q",
  "self_attn.k_proj": "attn_k",
  "self_attn.v_proj": "attn_v",
  "self_attn.o_proj": "attn_output",
  "mlp.gate_proj": "ffn_gate",
  "mlp.up_proj": "ffn_up",
  "mlp.down_proj": "ffn_down",
});

type Stored = { shape: number[]; data_offsets: [number, number] };

const u32 = (value: number) => Buffer.from(new Uint32Array([value]).buffer);
const u64 = (value: number) => Buffer.from(new BigUint64Array([BigInt(value)]).buffer);
const text = (value: string) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const padding = (length: number) => (ALIGNMENT - (length % ALIGNMENT)) % ALIGNMENT;

/** Rewrites a SmolLM2 model, from the files that its makers publish, as the one GGUF file that llama.cpp reads. */
export function convertToGguf(folder: string, target: string): void {
  const json = (name: string) => JSON.parse(readFileSync(join(folder, name), "utf8"));
  const config = json("config.json");
  const [input, output] = [openSync(join(folder, "model.safetensors"), "r"), openSync(target, "w")];
  const read = (position: number, length: number) => {
    const bytes = Buffer.alloc(length);
    readSync(input, bytes, 0, length, position);
    return bytes;
  };
  const write = (bytes: Buffer) => writeFileSync(output, Buffer.concat([bytes, Buffer.alloc(padding(bytes.length))]));

  const indexBytes = Number(read(0, 8).readBigUInt64LE());
  const { __metadata__: _, ...index } = JSON.parse(read(8, indexBytes).toString());
  const tensors = Object.entries<Stored>(index).map(([stored, { shape, data_offsets: span }]) => ({
    name: NAMES.reduce((name, [from, to]) => name.replace(from, to), stored),
    shape,
    start: 8 + indexBytes + span[0],
    length: span[1] - span[0],
    isNorm: shape.length === 1,
  }));

  let offset = 0;
  const entries = tensors.flatMap(({ name, shape, length, isNorm }) => {
    const type = u32(isNorm ? TENSOR.f32 : TENSOR.bf16);
    const entry = [text(name), u32(shape.length), ...shape.toReversed().map(u64), type, u64(offset)];
    offset += isNorm ? length * 2 : length;
    offset += padding(offset);
    return entry;
  });
  const facts = metadata(config, json("tokenizer.json"), json("tokenizer_config.json").chat_template);
  write(Buffer.concat([Buffer.from("GGUF"), u32(3), u64(tensors.length), u64(facts.length), ...facts, ...entries]));

  const headRows = config.hidden_size / config.num_attention_heads;
  for (const { name, shape, start, length, isNorm } of tensors) {
    const bytes = read(start, length);
    write(isNorm ? widen(bytes) : /attn_[qk]/.test(name) ? interleave(bytes, shape[0] ?? 1, headRows) : bytes);
  }
  closeSync(input);
  closeSync(output);
}

interface Tokenizer {
  model: { vocab: Record<string, number>; merges: string[] };
  added_tokens: { id: number }[];
}

function metadata(config: Record<string, number>, { model, added_tokens: added }: Tokenizer, template: string) {
  const fact = (key: string, type: number, ...value: Buffer[]) => Buffer.concat([text(key), u32(type), ...value]);
  const word = (key: string, value: string) => fact(key, VALUE.text, text(value));
  const whole = (key: string, from: string) => fact(key, VALUE.u32, u32(config[from] ?? 0));
  const real = (key: string, from: string) =>
    fact(key, VALUE.f32, Buffer.from(new Float32Array([config[from] ?? 0]).buffer));
  const list = (key: string, type: number, items: Buffer[]) =>
    fact(key, VALUE.list, u32(type), u64(items.length), Buffer.concat(items));
  const tokens = Object.entries(model.vocab).sort(([, a], [, b]) => a - b);
  const kindOf = (id: number) => (added.some((token) => token.id === id) ? TOKEN.control : TOKEN.normal);
  return [
    word("general.architecture", "llama"),
    whole("llama.context_length", "max_position_embeddings"),
    whole("llama.embedding_length", "hidden_size"),
    whole("llama.block_count", "num_hidden_layers"),
    whole("llama.feed_forward_length", "intermediate_size"),
    whole("llama.attention.head_count", "num_attention_heads"),
    whole("llama.attention.head_count_kv", "num_key_value_heads"),
    real("llama.attention.layer_norm_rms_epsilon", "rms_norm_eps"),
    real("llama.rope.freq_base", "rope_theta"),
    word("tokenizer.ggml.model", "gpt2"),
    word("tokenizer.ggml.pre", "smollm"),
    list(
      "tokenizer.ggml.tokens",
      VALUE.text,
      tokens.map(([token]) => text(token)),
    ),
    list(
      "tokenizer.ggml.token_type",
      VALUE.i32,
      tokens.map(([, id]) => u32(kindOf(id))),
    ),
    list("tokenizer.ggml.merges", VALUE.text, model.merges.map(text)),
    whole("tokenizer.ggml.bos_token_id", "bos_token_id"),
    whole("tokenizer.ggml.eos_token_id", "eos_token_id"),
    fact("tokenizer.ggml.add_bos_token", VALUE.bool, Buffer.from([0])),
    word("tokenizer.chat_template", template),
  ];
}

/** A bfloat16 is the upper half of a float32. */
function widen(bytes: Buffer): Buffer {
  return Buffer.from(
    Uint32Array.from({ length: bytes.length / 2 }, (_, at) => bytes.readUInt16LE(at * 2) << 16).buffer,
  );
}

/** For position, llama.cpp rotates neighbouring rows of a head, and the original its two halves. */
function interleave(bytes: Buffer, rows: number, headRows: number): Buffer {
  const rowBytes = bytes.length / rows;
  return Buffer.concat(
    Array.from({ length: rows }, (_, row) => {
      const within = row % headRows;
      const from = row - within + (within % 2) * (headRows / 2) + (within >> 1);
      return bytes.subarray(from * rowBytes, (from + 1) * rowBytes);
    }),
  );
}
