import type { Outcome } from "./outcome.ts";
import type { Question } from "./question.ts";
import type { Port } from "./sandbox.ts";
import type { Tokens } from "./spending.ts";

export type Status = "pending" | "running" | "waiting" | "paused" | Outcome["status"];

/** A swarm's row in a list. Like the views below, it is public JSON: fields may be added, never changed. */
export interface SwarmSummary {
  swarm: string;
  goal: string;
  status: Status;
  reason: string | null;
  created: string;
  finished: number;
  total: number;
  tokens: Tokens;
  usd: number | null;
  estimated: boolean;
  /** Some of its sandboxes are still running, because of `keep`. */
  kept: boolean;
  workspace: string | null;
  /** Its goal file, and a hash of its goal's text. */
  file: string | null;
  digest: string;
  chat: boolean;
  /** It is run by a command on the broker's machine, and not by the workers of a cluster. */
  local: boolean;
  /** The command that answers its oldest question to a user. */
  answer: string | null;
  /** How many of its clones have failed in a way that matters, and the first of them with its reason. */
  failures: number;
  failure: string | null;
  /** When its last clone ended. It is null while any is unfinished. */
  ended: string | null;
}

export interface SwarmView extends SwarmSummary {
  seconds: number;
  /** For a paused swarm, the command that lets it go on. */
  resume: string | null;
  /** The questions that wait for a user, oldest first. */
  questions: QuestionView[];
  clones: CloneView[];
  /** Once a sample is done, what the other items are likely to take. */
  forecast: Forecast | null;
}

export interface Estimate {
  low: number;
  likely: number;
  high: number;
}

export interface Forecast {
  /** How many items have run, and how many are left. */
  sampled: number;
  left: number;
  /** Null if a model has no price. */
  usd: Estimate | null;
  tokens: Estimate;
  seconds: Estimate;
  /** The groups that it leaves out, because none of their items has run. */
  unsampled: string[];
}

/** A row for each item of a swarm's lists. Every row has every column, and null where there is no value. */
export interface Results {
  columns: string[];
  rows: Record<string, unknown>[];
}

export type QuestionView = Question & { number: number; clone: string; commands: string[] };

export interface CloneView {
  name: string;
  parent: string | null;
  status: Status;
  reason: string | null;
  result: string | null;
  /** With a `result` schema, `result` as a value, once the clone has succeeded. */
  data: unknown;
  checked: boolean;
  /** Why a judge chose it as the winner of its race. */
  judgement: string | null;
  optional: boolean;
  item: string | null;
  /** The `each` or `count` that made it, and the `key` of its item. */
  group: string | null;
  key: string | null;
  /** The preset or the command of the agent that runs it. */
  agent: string | null;
  pid: number | null;
  worker: string | null;
  round: number;
  steps: number;
  tokens: Tokens;
  usd: number | null;
  /** The ports that its sandbox publishes now. */
  ports: Port[];
  /** The first `MAX_HOSTS` hosts that it has connected to. Null if its sandbox has the host's network, which is not watched. */
  hosts: string[] | null;
}
