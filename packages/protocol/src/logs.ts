import { clip } from "@roslin/base";
import type { Outcome } from "./outcome.ts";

export const LOG_LEVELS = { info: 30, warn: 40, error: 50 } as const;

export type LogType =
  | "started"
  | "words"
  | "text"
  | "tool"
  | "command"
  | "output"
  | "check"
  | "precheck"
  | "mail"
  | "question"
  | "answer"
  | "listening"
  | "waiting"
  | "parked"
  | "queued"
  | "merge"
  | "paused"
  | "compacted"
  | "crashed"
  | "outcome"
  | "notice";

/** Something that happened to a clone. `msg` is for people; the other fields are for programs. */
export interface LogEntry {
  type: LogType;
  msg: string;
  level?: keyof typeof LOG_LEVELS;
  fields?: Record<string, unknown>;
}

export interface CloneEntry {
  clone: string;
  entry: LogEntry;
}

/** One line of a clone's log, as it is published and filed. */
export interface LogLine {
  level: number;
  time: number;
  swarm: string;
  clone: string;
  type: LogType;
  msg: string;
  [field: string]: unknown;
}

export function logLineOf(swarm: string, clone: string, { type, msg, level = "info", fields }: LogEntry): LogLine {
  return { level: LOG_LEVELS[level], time: Date.now(), swarm, clone, type, ...fields, msg };
}

export function outcomeEntry(outcome: Outcome): LogEntry {
  const { status, reason, checked, result } = outcome;
  const verdict = status === "succeeded" ? `${status} (${checked ? "checked" : "unchecked"})` : `${status}: ${reason}`;
  const fields = { status, reason, checked, result: result && clip(result, 8000) };
  return { type: "outcome", level: status === "failed" ? "error" : "info", msg: verdict, fields };
}

/** How long logs and recordings of terminals are kept, and how much of each a broker keeps for all its swarms. */
export const RETENTION = { days: 30, bytes: 1024 ** 3 };
