/** What the receiver of an error should do next. The public API sends these codes as they are. */
export type ErrorCode =
  /** The request or file is wrong: change it. */
  | "bad_input"
  | "not_found"
  /** The request is sound, but not in this state: a name in use, a swarm still running. */
  | "conflict"
  | "too_large"
  /** The machine lacks something: the message says how to get it. */
  | "setup"
  /** A clone needs a model, and none is configured. */
  | "no_model"
  /** A `.env` that the user has not called their own would steer Roslin: pass it as `--env-file`. */
  | "untrusted"
  /** Nobody answered: the same request may be sent again. */
  | "unavailable"
  /** A newer owner has taken over: stop at once. */
  | "fenced"
  /** A later version of Roslin wrote this: upgrade. */
  | "newer_format"
  /** A stored record is damaged or missing. Those before it are left as they are. */
  | "corrupt"
  /** Free some space, and go on. */
  | "disk_full"
  | "internal";

export class RoslinError extends Error {
  override readonly name = "RoslinError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** An error as it travels between processes. */
export interface Failure {
  code: ErrorCode;
  message: string;
}

export function hasCode(error: unknown, code: ErrorCode): error is RoslinError {
  return error instanceof RoslinError && error.code === code;
}

export const RAISE_FILE_LIMIT = "Raise the limit, as with `ulimit -n 4096`, and start Roslin again.";

/** Whether this process, or the whole machine, could open no more files, pipes or sockets. */
export function isOutOfDescriptors(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return ("code" in error && /^E[MN]FILE$/.test(String(error.code))) || isOutOfDescriptors(error.cause);
}

export function messageOf(error: unknown): string {
  // Whatever could not be opened is not at fault, so advice about it would mislead.
  if (isOutOfDescriptors(error)) return `Too many files are open. ${RAISE_FILE_LIMIT}`;
  return error instanceof Error ? error.message : String(error);
}

export function toFailure(error: unknown): Failure {
  const message = messageOf(error);
  if (stemsFromFullDisk(error)) return { code: "disk_full", message };
  if (isOutOfDescriptors(error)) return { code: "unavailable", message };
  return { code: error instanceof RoslinError ? error.code : "internal", message };
}

/** Only the root cause is examined, since the message of one of Roslin's own errors may quote any text. */
function stemsFromFullDisk(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  if (error instanceof RoslinError) return error.code === "disk_full" || stemsFromFullDisk(error.cause);
  return "errno" in error && "code" in error ? /^(ENOSPC|EDQUOT)$/.test(String(error.code)) : isDiskFull(error.message);
}

/** Goes by the message, because git and the broker report a full disk with no error code. */
export function isDiskFull(message: string): boolean {
  return /no space left on device|disk quota exceeded/i.test(message);
}
