import { createHash } from "node:crypto";
import type { IncomingHttpHeaders, ServerResponse } from "node:http";

/** One request, in the same form for every protocol. */
export interface Turn {
  swarm: string;
  clone: string;
  /** One more than the replies in its history, so a restarted clone asks for the same step again. */
  step: number;
  system: string;
  /** The texts of the user messages and tool results, in order. */
  heard: string[];
  /** Those of them that have come since the last reply, joined. */
  news: string;
  tools: string[];
  images: Image[];
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
}

export interface Image {
  mediaType: string;
  data: string;
}

export interface Call {
  name: string;
  /** A string is sent as it is. */
  input: object | string;
}

export interface Reply {
  text?: string;
  thinking?: string;
  calls?: Call[];
  /** End as if the output limit had been reached. */
  cut?: boolean;
  /** End as Anthropic does when a model refuses. */
  refusal?: { category: string; explanation: string };
  /** Close the stream before it has said why the reply ended. */
  broken?: boolean;
  /** Null reports none. `input` includes `cached` and `written`. */
  usage?: {
    input: number;
    output: number;
    cached?: number;
    written?: number;
    writtenForHour?: number;
    cost?: number;
  } | null;
  /** Instead of all the above, write the response by hand. */
  raw?(response: ServerResponse): void;
}

type Step = Reply | ((turn: Turn) => Reply | Promise<Reply>);

/** For each clone by name, its replies in order. One function answers all of a clone's turns, or everyone's. */
export type Script = Record<string, Step[] | Step> | ((turn: Turn) => Reply | Promise<Reply>);

export function replyFrom(script: Script, turn: Turn): Reply | Promise<Reply> {
  const part = typeof script === "function" ? script : script[turn.clone];
  const step = Array.isArray(part) ? part[turn.step - 1] : part;
  if (!step) throw new Error(`The script has no step ${turn.step} for ${turn.clone}, who has just heard: ${turn.news}`);
  return typeof step === "function" ? step(turn) : step;
}

export function call(name: string, input: object | string = {}): Reply {
  return { calls: [{ name, input }] };
}

export function together(...replies: Reply[]): Reply {
  return { calls: replies.flatMap((reply) => reply.calls ?? []) };
}

export function shell(command: string, wait?: number): Reply {
  return call("shell", { command, wait });
}

export function finish(result = "done"): Reply {
  return call("finish", { result });
}

export function httpError(status: number, message: string, headers: Record<string, string> = {}, code?: string): Reply {
  const body = JSON.stringify({ type: "error", error: { type: "error", message, code } });
  return {
    raw: (response) => response.writeHead(status, { "content-type": "application/json", ...headers }).end(body),
  };
}

/** Streams exactly these frames. An object is a Chat Completions choice, or with `error` or `usage` a whole chunk. */
export function frames(...all: (object | string)[]): Reply {
  const frame = (each: object) =>
    `data: ${JSON.stringify("error" in each || "usage" in each ? each : { choices: [each] })}`;
  const body = all.map((each) => `${typeof each === "string" ? each : frame(each)}\n\n`).join("");
  return { raw: (response) => response.writeHead(200, { "content-type": "text/event-stream" }).end(body) };
}

/** A Chat Completions reply in which each promise is waited for before the words after it are sent. */
export function speaking(...parts: (string | Promise<unknown>)[]): Reply {
  const frame = (choice: object) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`;
  return {
    async raw(response) {
      response.writeHead(200, { "content-type": "text/event-stream" });
      for (const part of parts) {
        if (typeof part === "string") response.write(frame({ delta: { content: part } }));
        else await part;
      }
      response.end(frame({ delta: {}, finish_reason: "stop" }));
    },
  };
}

/** A stand-in for a provider's signature, which shows that thinking came back unchanged. */
export function signatureOf(text: string): string {
  return createHash("sha256").update(text).digest("base64");
}

/** One provider's protocol. `read` throws for a history that the real provider would refuse. */
export interface ProviderProtocol {
  read(
    body: never,
    headers: IncomingHttpHeaders,
  ): Pick<Turn, "step" | "system" | "heard" | "news" | "tools" | "images">;
  events(reply: Reply, newId: () => string, body: never, headers: IncomingHttpHeaders): Iterable<string>;
}

export const USAGE: NonNullable<Reply["usage"]> = { input: 100, output: 10 };

/** Splits a text into small pieces, as a model streams it. */
export function pieces(text: string): string[] {
  return text.match(text.length > 1000 ? /.{1,10000}/gsu : /.{1,7}/gsu) ?? [];
}

export function argumentsOf({ input }: Call): string {
  return typeof input === "string" ? input : JSON.stringify(input);
}

export function requireThat(condition: unknown, rule: string): void {
  if (!condition) throw new Error(rule);
}

/** A refusal that a client cannot foresee, and has to recover from. Any other is a fault of the client's. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

/** Anthropic's and OpenAI's rule for the top of a tool's schema. */
export function requirePlainSchema(schema: object, place: string): void {
  const refused = ["oneOf", "allOf", "anyOf"].some((keyword) => keyword in schema);
  requireThat(!refused, `${place} does not support oneOf, allOf, or anyOf at the top level`);
}

/** The text of a message in either of OpenAI's protocols. */
export function textOf(content: string | { text?: string }[] | null): string {
  return Array.isArray(content) ? content.map(({ text = "" }) => text).join("") : (content ?? "");
}

export function imageAt(url: string): Image {
  const [, mediaType = "", data = ""] = /^data:(image\/(?:png|jpeg|gif|webp));base64,(.+)$/.exec(url) ?? [];
  requireThat(data, "an image must be a data URL of a PNG, JPEG, GIF or WebP file");
  return { mediaType, data };
}

/** Anthropic signs thinking together with all that came before it, apart from the cache marks. */
export function signWithPrefix(thinking: string, prefix: unknown[]): string {
  const unmarked = (key: string, value: unknown) => (key === "cache_control" ? undefined : value);
  return signatureOf(JSON.stringify([prefix, thinking], unmarked));
}

/** Anthropic's rules for the cache marks of one request, given its blocks in order. */
export function requireValidMarks(blocks: object[]): void {
  const ttls = blocks.flatMap((block) => ("cache_control" in block ? [Object(block.cache_control).ttl ?? "5m"] : []));
  requireThat(ttls.length <= 4, "at most four blocks may have cache_control");
  requireThat(!/5m.*1h/.test(ttls.join()), "a ttl='1h' cache_control block must not come after a ttl='5m' one");
}

/** The rules about calls and results that both providers share. */
export class CallResultRules {
  private readonly used = new Set<string>();
  private readonly open = new Set<string>();

  called(id: string, name: string): void {
    requireThat(/^[\w-]+$/.test(id) && !this.used.has(id), `call ids must be unique and plain, and "${id}" is not`);
    requireThat(/^[\w-]{1,64}$/.test(name), `"${name}" is not a valid tool name`);
    this.used.add(id);
    this.open.add(id);
  }

  answered(id: string): void {
    requireThat(this.open.delete(id), `the result for "${id}" follows no call with that id`);
  }

  settled(): void {
    requireThat(this.open.size === 0, `these calls are not followed by their results: ${[...this.open]}`);
  }
}
