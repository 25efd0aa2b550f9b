import { SANDBOX_KINDS } from "@roslin/client";
import { pairsOption, textOption } from "../command.ts";

export const DETACH = { type: "boolean", describe: "Leave it running in the background" } as const;

export const SAMPLE = textOption("Run this many items of each list, then pause with a forecast for the rest");

export const NOTIFY = {
  type: "string",
  requiresArg: true,
  describe: "Send questions, pauses and the end to this URL, to '{command: …}', or to none",
  coerce: (value: string | string[]) => [value].flat(),
} as const;

export const MODEL_OPTIONS = {
  model: textOption("PROVIDER/ID, local, a GGUF file, a profile of the goal file, or none"),
  "base-url": textOption("A server that speaks the model's protocol"),
  effort: textOption("How much models reason: none, low, medium, high or max"),
  debug: { type: "boolean", describe: "Record every model request and reply" } as const,
};

/** The flags that override a goal file. Each reaches the client as the option of the same name. */
export const GOAL_OPTIONS = {
  ...MODEL_OPTIONS,
  sandbox: textOption(`auto, ${SANDBOX_KINDS.slice(0, -1).join(", ")} or ${SANDBOX_KINDS.at(-1)}`),
  workspace: textOption("The folder to work in"),
  var: pairsOption("var", "KEY=VALUE: set a variable of the goal file"),
  limit: pairsOption("limit", "KEY=VALUE: set a limit, such as steps=100"),
  approve: {
    type: "string",
    describe: 'Ask first: always, never, or for commands that fit a pattern such as "rm *"',
    coerce: (value: string | string[]) => [value].flat().map((policy) => policy || "always"),
  } as const,
};

/** The flags of `run` that a schedule takes too. */
export const RUN_OPTIONS = {
  ...GOAL_OPTIONS,
  agent: textOption("Have another agent run the clones: claude, codex, opencode or qwen"),
  branch: textOption("Hand the results back as commits on this new branch"),
  check: textOption("The lead's check: a command that succeeds when the goal is met"),
  sample: SAMPLE,
  notify: NOTIFY,
};

/** The two flags that can be repeated have plural names as options. */
export function goalOptions<Args extends { var?: Pairs; limit?: Pairs }>({ var: vars, limit: limits, ...rest }: Args) {
  return { ...rest, vars, limits };
}

type Pairs = Record<string, string>;
