import { oneLine, Redactor } from "@roslin/base";
import { ProxySetupError } from "@roslin/system";
import type { Endpoint } from "./endpoint.ts";
import { innermostMessage, ModelError, type ModelErrorKind, rootCause } from "./errors.ts";

interface Body {
  param?: unknown;
  error_code?: unknown;
  details?: { error_code?: unknown };
  code?: unknown;
  type?: unknown;
  /** OpenRouter puts the upstream provider's message here. */
  metadata?: { raw?: unknown };
  error?: Body;
}

/** What both SDKs' errors have in common. A broken connection or an error within a stream has no status. */
interface SdkError {
  status?: number;
  headers?: Headers;
  error?: Body;
}

/** The `code` or `type` in an error's body is more precise than its status, and errors within a stream have one too. */
const BY_CODE: Record<string, ModelErrorKind> = {
  context_length_exceeded: "overflow",
  exceed_context_size_error: "overflow",
  request_too_large: "overflow",
  tool_use_failed: "malformed",
  invalid_encrypted_content: "stale",
  insufficient_quota: "setup",
  credit_balance_exhausted: "setup",
  enforced_spend_limit_reached: "setup",
  model_not_found: "setup",
  rate_limit_error: "throttled",
  overloaded_error: "throttled",
};

const BY_STATUS: Record<number, ModelErrorKind> = {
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

const CREDIT = /credit.balance|insufficient_quota/i;
const SPENDING_CAP = /usage limits|spend_limit/i;
const BAD_KEY = /API key not valid|invalid API key/i;

/** These match errors that have no code, and a misleading status or none. */
const BY_MESSAGE: [RegExp, ModelErrorKind][] = [
  [/(error parsing|failed to parse) tool call/i, "malformed"],
  [/request too large/i, "overflow"],
  [/encrypted content .*could not be|invalid\W+signature\W+in\W+thinking|thought.signature is not valid/i, "stale"],
  [CREDIT, "setup"],
  [SPENDING_CAP, "setup"],
  [BAD_KEY, "setup"],
  [/not a valid model|decommissioned/i, "setup"],
  [/^(it redirects to|Redirect loop detected)/, "rejected"],
];
const OVERFLOW = /context (length|window|size|limit)|(prompt|input) is too long|too many (input )?tokens/i;

/** Turns whatever a request has thrown into a `ModelError`. `began` says whether any of the reply had arrived. */
export function classify(error: unknown, endpoint: Endpoint, began: boolean): ModelError {
  if (error instanceof ModelError) return error;
  if (rootCause(error) instanceof ProxySetupError)
    return new ModelError("setup", `${endpoint.name} cannot be reached: ${innermostMessage(error)}`, {
      refused: true,
      cause: error,
    });
  const { status: sent, headers, error: outer } = Object(error) as SdkError;
  const body = outer?.error ?? outer ?? {};
  const { type, param, metadata } = body;
  const code = body.details?.error_code ?? body.error_code ?? body.code;
  const status = sent ?? (typeof code === "number" && code >= 400 ? code : undefined);
  const full = `${innermostMessage(error)} ${typeof metadata?.raw === "string" ? metadata.raw : ""}`;
  // The key is masked before the text is clipped, or the first half of it could remain.
  const serverMessage = oneLine(new Redactor([endpoint.key ?? "", ...endpoint.secrets]).text(full), 600);

  const kind = kindOf(code, type, status, serverMessage);
  const details = {
    refused: !began && kind !== "malformed",
    status,
    serverMessage,
    param: typeof param === "string" ? param : undefined,
    retryAfterMs: retryAfterOf(headers),
    cause: error,
  };
  const what = status === undefined ? `failed at ${new URL(endpoint.baseUrl).host}:` : "answered";
  const fix = kind === "setup" ? `. ${fixFor(status, `${code} ${serverMessage}`, endpoint)}` : "";
  return new ModelError(kind, `${endpoint.name} ${what} ${serverMessage.replace(/\.$/, "")}${fix}`, details);
}

function kindOf(code: unknown, type: unknown, status: number | undefined, serverMessage: string): ModelErrorKind {
  const knownCode = [code, type].map(String).find((name) => Object.hasOwn(BY_CODE, name));
  const [, byMessage] = BY_MESSAGE.find(([pattern]) => pattern.test(serverMessage)) ?? [];
  const known = BY_CODE[knownCode ?? ""] ?? byMessage ?? BY_STATUS[status ?? 0];
  if (known) return known;
  if (code === "rate_limit_exceeded") return "throttled";
  if (status === undefined || status >= 500) return "retry";
  return OVERFLOW.test(serverMessage) ? "overflow" : "rejected";
}

function fixFor(status: number | undefined, serverMessage: string, { keySource }: Endpoint): string {
  if (SPENDING_CAP.test(serverMessage))
    return "The account has reached its spending limit. Raise that, or wait until it is reset";
  if (status === 402 || CREDIT.test(serverMessage)) return "Check the account's credit";
  const isKey =
    status === 401 || BAD_KEY.test(serverMessage) || (status === 403 && !serverMessage.startsWith("model_not_found"));
  return isKey ? `Check ${keySource}` : "Check the model's id and the base URL; `resume` takes --model";
}

function retryAfterOf(headers: Headers | undefined): number | undefined {
  const value = headers?.get("retry-after");
  if (!value) return undefined;
  const ms = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return ms >= 0 ? ms : undefined;
}
