export interface Limits {
  /** Model turns of each clone. */
  steps: number;
  tokens: number | null;
  usd: number | null;
  timeMs: number | null;
  /** Clones that models spawn. Those of the goal file do not count. */
  clones: number;
  depth: number;
  parallel: number;
  /** Times that a model may fail its check in one round. */
  attempts: number;
  /** Times that a clone may make the same calls, to the same effect, before it is paused as stuck. */
  repeats: number | null;
  checkTimeMs: number;
  /** For each of a goal file's `setup` and `commands`. */
  commandTimeMs: number;
  /** For each call of an extension. */
  toolTimeMs: number;
  /** How long a command with no terminal waits for the user, once nothing else can go on. */
  answerTimeMs: number | null;
  /** How long a clone waits for a model that is out. */
  outageTimeMs: number | null;
}

/** The default budget is in dollars while every model in use has a price above zero, and otherwise in tokens. */
export const DEFAULT_BUDGET = { usd: 10, tokens: 5_000_000 };

export const DEFAULT_LIMITS: Limits = {
  steps: 250,
  tokens: null,
  usd: DEFAULT_BUDGET.usd,
  timeMs: null,
  clones: 100,
  depth: 3,
  parallel: 20,
  attempts: 3,
  repeats: 6,
  checkTimeMs: 600_000,
  commandTimeMs: 1_800_000,
  toolTimeMs: 120_000,
  answerTimeMs: 0,
  outageTimeMs: 86_400_000,
};
