import { messageOf, oneLine } from "@roslin/protocol";
import type { Endpoint } from "./endpoint.ts";

export class ModelError extends Error {
  override readonly name = "ModelError";

  constructor(
    /** `retry`: the same request may work later. `setup`: a person must mend something. `rejected`: it never will. */
    readonly next: "retry" | "setup" | "rejected",
    message: string,
    /** `refused` means that the server turned the request away, and so has not charged for it. */
    readonly details: { refused: boolean; retryAfterMs?: number; cause?: unknown },
  ) {
    super(message, { cause: details.cause });
  }
}

export function brokenStream(endpoint: Endpoint, what: string): ModelError {
  return new ModelError("retry", `${endpoint.name} ${what}`, { refused: false });
}

/** What both SDKs' errors have in common. A broken connection or an error within a stream has no status. */
interface SdkError {
  status?: number;
  headers?: Headers;
}

export function classify(error: unknown, endpoint: Endpoint, began: boolean): ModelError {
  if (error instanceof ModelError) return error;
  const { status, headers } = Object(error) as SdkError;
  const said = oneLine(innermostMessage(error), 400);
  const details = { refused: !began, cause: error };
  if (status === undefined) {
    return new ModelError("retry", `${endpoint.name} failed at ${new URL(endpoint.baseUrl).host}: ${said}`, details);
  }
  if (status === 401 || status === 403) {
    return new ModelError("setup", `${endpoint.name} refused the key (${said}). Check ${endpoint.keySource}`, details);
  }
  if (status === 402 || status === 404) {
    const fix = status === 402 ? "Check the account's credit" : "Check the model's id and the base URL";
    return new ModelError("setup", `${endpoint.name} answered ${said}. ${fix}`, details);
  }
  const passing = status === 408 || status === 409 || status === 429 || status >= 500;
  const retryAfterMs = readRetryAfter(headers?.get("retry-after"));
  return new ModelError(passing ? "retry" : "rejected", `${endpoint.name} answered ${said}`, {
    ...details,
    retryAfterMs,
  });
}

/** "Connection error" says less than the ECONNREFUSED that lies three causes below it. */
function innermostMessage(error: unknown): string {
  const cause = error instanceof Error ? error.cause : undefined;
  return (cause instanceof Error && innermostMessage(cause)) || messageOf(error);
}

function readRetryAfter(value: string | null | undefined): number | undefined {
  if (!value) return undefined;
  const ms = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return ms >= 0 ? ms : undefined;
}
