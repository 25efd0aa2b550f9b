import { messageOf, oneLine, Redactor } from "@roslin/base";
import type { Usage } from "@roslin/protocol";
import type { Endpoint } from "./endpoint.ts";

export type Next =
  /** The same request may work later. */
  | "retry"
  /** It may, once everyone has slowed down. */
  | "throttled"
  /** A person must mend something. */
  | "setup"
  /** The request is too long for the model. */
  | "overflow"
  /** The model wrote a call that its server could not read. */
  | "malformed"
  /** The server will never take this request as it stands. */
  | "rejected";

interface Details {
  /** The server turned the request away, and so has not charged for it. */
  refused: boolean;
  /** The server's own words. */
  said?: string;
  retryAfterMs?: number;
  usage?: Usage | null;
  cause?: unknown;
}

export class ModelError extends Error {
  override readonly name = "ModelError";

  constructor(
    readonly next: Next,
    message: string,
    readonly details: Details,
  ) {
    super(message, { cause: details.cause });
  }
}

export function brokenStream(endpoint: Endpoint, what = "stopped in the middle of its reply"): ModelError {
  return new ModelError("retry", `${endpoint.name} ${what}`, { refused: false });
}

interface Body {
  code?: unknown;
  type?: unknown;
  /** Where OpenRouter puts the words of the provider behind it. */
  metadata?: { raw?: unknown };
  error?: Body;
}

/** What both SDKs' errors have in common. A broken connection or an error within a stream has no status. */
interface SdkError {
  status?: number;
  headers?: Headers;
  error?: Body;
}

/** By the `code` or `type` in an error's body, which says more than its status and is there within a stream too. */
const BY_CODE: Record<string, Next> = {
  context_length_exceeded: "overflow",
  exceed_context_size_error: "overflow",
  request_too_large: "overflow",
  tool_use_failed: "malformed",
  insufficient_quota: "setup",
  model_not_found: "setup",
  rate_limit_error: "throttled",
  overloaded_error: "throttled",
};

const BY_STATUS: Record<number, Next> = {
  401: "setup",
  402: "setup",
  403: "setup",
  404: "setup",
  408: "retry",
  409: "retry",
  413: "overflow",
  429: "throttled",
  529: "throttled",
};

const CREDIT = /credit balance|usage limits|insufficient_quota/i;
const BAD_KEY = /API key not valid|invalid API key/i;

/** For answers whose status misleads, and that have no code. An overflow in other words still gets one smaller try. */
const BY_WORDS: [RegExp, Next][] = [
  [/(error parsing|failed to parse) tool call/i, "malformed"],
  [/request too large/i, "overflow"],
  [CREDIT, "setup"],
  [BAD_KEY, "setup"],
  [/not a valid model|decommissioned/i, "setup"],
];
const OVERFLOW = /context (length|window|size|limit)|(prompt|input) is too long|too many (input )?tokens/i;

export function classify(error: unknown, endpoint: Endpoint, began: boolean): ModelError {
  if (error instanceof ModelError) return error;
  const { status: sent, headers, error: outer } = Object(error) as SdkError;
  const { code, type, metadata } = outer?.error ?? outer ?? {};
  const status = sent ?? (typeof code === "number" && code >= 400 ? code : undefined);
  const words = `${innermostMessage(error)} ${typeof metadata?.raw === "string" ? metadata.raw : ""}`;
  // Masked before it is cut short, or the cut could leave the first half of a key.
  const said = oneLine(new Redactor([endpoint.key ?? ""]).text(words), 600);

  const [coded] = [code, type].flatMap((name) => (Object.hasOwn(BY_CODE, String(name)) && BY_CODE[String(name)]) || []);
  const isPassing = status === undefined || status >= 500;
  const [, worded] = BY_WORDS.find(([pattern]) => pattern.test(said)) ?? [];
  const plain =
    code === "rate_limit_exceeded" ? "throttled" : isPassing ? "retry" : OVERFLOW.test(said) ? "overflow" : "rejected";
  const next = coded ?? worded ?? BY_STATUS[status ?? 0] ?? plain;

  const details = { refused: !began && next !== "malformed", said, retryAfterMs: retryAfterOf(headers), cause: error };
  const what = status === undefined ? `failed at ${new URL(endpoint.baseUrl).host}:` : "answered";
  const fix = next === "setup" ? `. ${fixFor(status, `${code} ${said}`, endpoint)}` : "";
  return new ModelError(next, `${endpoint.name} ${what} ${said.replace(/\.$/, "")}${fix}`, details);
}

function fixFor(status: number | undefined, said: string, { keySource }: Endpoint): string {
  if (status === 402 || CREDIT.test(said)) return "Check the account's credit";
  const isKey = status === 401 || BAD_KEY.test(said) || (status === 403 && !said.startsWith("model_not_found"));
  return isKey ? `Check ${keySource}` : "Check the model's id and the base URL; `resume` takes --model";
}

/** "Connection error" says less than the ECONNREFUSED that lies three causes below it. */
export function innermostMessage(error: unknown): string {
  const cause = error instanceof AggregateError ? error.errors[0] : error instanceof Error ? error.cause : undefined;
  return (cause instanceof Error && innermostMessage(cause)) || messageOf(error);
}

function retryAfterOf(headers: Headers | undefined): number | undefined {
  const value = headers?.get("retry-after");
  if (!value) return undefined;
  const ms = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return ms >= 0 ? ms : undefined;
}
