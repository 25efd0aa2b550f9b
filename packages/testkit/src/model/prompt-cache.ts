import { createHash } from "node:crypto";
import { tokensInText } from "@roslin/base";
import type { Reply, Turn } from "./script.ts";

type Usage = Required<Pick<NonNullable<Reply["usage"]>, "input" | "cached" | "written" | "writtenForHour">>;

interface Block {
  /** Hashes of the block alone, and of the request up to its end. */
  own: string;
  prefix: string;
  /** The tokens of the block alone, and of the request up to its end. */
  size: number;
  end: number;
  /** Set if it has a cache mark. */
  ttlMs?: number;
}

type Body = {
  model: string;
  thinking?: object;
  output_config?: object;
  tools?: object[];
  system?: object[];
  messages: { content: object[] }[];
};

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const MIN_TOKENS = 1024;
const LOOKBACK_BLOCKS = 20;

/**
 * Anthropic's prompt cache, by its documented rules, on a clock that the script moves. An entry is written only at a
 * mark, is found only within 20 blocks before a mark, is refreshed by a read, and exists only once its reply has begun.
 */
export class PromptCache {
  nowMs = 0;
  private readonly entries = new Map<string, { ttlMs: number; usedAtMs: number }>();
  private readonly seen = new Set<string>();

  /** `floor` is the usage if each distinct block were written once, and read ever after. Call `store` as the reply begins. */
  bill({ body }: Turn): { usage: Usage; floor: Usage; store(): void } {
    const blocks = blocksOf(body as Body);
    const marks = blocks.filter(({ ttlMs, end }) => ttlMs && end >= MIN_TOKENS);
    const reachable = marks.flatMap((mark) => blocks.slice(0, blocks.indexOf(mark) + 1).slice(-LOOKBACK_BLOCKS));
    const hits = reachable.filter(({ prefix }) => {
      const entry = this.entries.get(prefix);
      return entry && this.nowMs - entry.usedAtMs < entry.ttlMs;
    });
    const cached = Math.max(0, ...hits.map(({ end }) => end));
    const upTo = (some: Block[]) => Math.max(cached, ...some.map(({ end }) => end)) - cached;
    const input = blocks.at(-1)?.end ?? 0;

    let distinct = 0;
    for (const { own, size } of blocks) {
      if (!this.seen.has(own)) distinct += size;
      this.seen.add(own);
    }
    return {
      usage: {
        input,
        cached,
        written: upTo(marks),
        writtenForHour: upTo(marks.filter(({ ttlMs }) => ttlMs === HOUR_MS)),
      },
      floor: { input, cached: input - distinct, written: distinct, writtenForHour: 0 },
      store: () => {
        for (const { prefix } of hits) Object.assign(this.entries.get(prefix) ?? {}, { usedAtMs: this.nowMs });
        for (const { prefix, end, ttlMs = 0 } of marks)
          if (end > cached) this.entries.set(prefix, { ttlMs, usedAtMs: this.nowMs });
      },
    };
  }
}

function blocksOf({ model, thinking, output_config: config, tools = [], system = [], messages }: Body): Block[] {
  const hash = (text: string) => createHash("sha256").update(text).digest("base64");
  // A change of model, thinking or effort spoils the cache.
  let prefix = JSON.stringify([model, thinking, config]);
  let end = 0;
  return [...tools, ...system, ...messages.flatMap(({ content }) => content)].map((block) => {
    const { cache_control: mark, ...rest } = block as { cache_control?: { ttl?: string } };
    const text = JSON.stringify(rest);
    const [own, size] = [hash(text), tokensInText(text)];
    prefix = hash(prefix + own);
    end += size;
    return { own, prefix, size, end, ttlMs: mark && (mark.ttl === "1h" ? HOUR_MS : 5 * MINUTE_MS) };
  });
}
