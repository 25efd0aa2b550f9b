import { createHash } from "node:crypto";
import type { Step } from "@roslin/protocol";

// A text that a model wrote may be its answer to what it had seen. Replayed over different input it would be stale, and
// a check rarely notices. So a distilled plan verifies what the model saw before it writes the text.

/** Something that the model was shown. `command` shows it again, and is null if no command can. */
export interface Input {
  command: string | null;
  text: string;
  /** The model looked at it on purpose. Other output counts only if the answer has one of its words. */
  isRead: boolean;
  /** How many steps came before it. If its command is a step too, it is the one at that place. */
  at: number;
}

const PROGRAM =
  /(\.([cm]?[jt]sx?|py|rb|sh|bash|awk|jq|sql|pl|php|go|rs|java|kt|cs|swift|lua|[ch](pp)?|cc|r)|Makefile|Dockerfile)$/i;
/** A command that writes literal text to a file. */
const WRITES_LITERAL = /(^|&&|;|\n)\s*((echo|printf) [^\n]*(>|\| *tee )|(cat|tee) [^|\n]*<<)/;

/**
 * Returns `steps` with a comparison for each input that a later answer depends on. The model takes over where no
 * comparison can be made, or after `repeatable` steps.
 */
export function withInputsCompared<T extends Step | { action: "clone" }>(
  steps: (T | null)[],
  inputs: Input[],
  repeatable: number,
): (T | Step)[] {
  const answers = steps.map((step) => (step === null ? null : answerIn(step)));
  const changes = (action: string, command: string | null) =>
    steps.map(
      (step) =>
        step !== null &&
        typeof step === "object" &&
        step.action === action &&
        "path" in step &&
        Boolean(command?.replaceAll("'", "").endsWith(` ${step.path}`)),
    );
  const result: (T | Step)[][] = steps.map((step) => (step === null ? [] : [step]));
  let handoverAt = repeatable;
  for (const { command, text, isRead, at } of inputs) {
    const words = new Set(wordsIn(text));
    const rewrites = changes("write", isRead ? command : null);
    const dependsOnIt = (answer: string | null) =>
      answer !== null && (isRead || wordsIn(answer).some((each) => words.has(each)));
    const first = answers.findIndex((answer, place) => place >= at && (rewrites[place] || dependsOnIt(answer)));
    // A file that the clone edits would differ on every later run, and an edit finds its own place in it.
    if (first < 0 || (isRead && changes("edit", command).includes(true) && !rewrites.includes(true))) continue;
    if (command === null) handoverAt = Math.min(handoverAt, first);
    else if (steps[at] !== command) result[at]?.unshift(comparison(command, text, ";"));
    else if (answers.slice(at + 1).some(dependsOnIt)) result[at]?.splice(-1, 1, comparison(command, text, " &&"));
  }
  const kept = result.slice(0, handoverAt).flat();
  return handoverAt <= steps.length ? [...kept, HANDOVER] : kept;
}

export const HANDOVER = {
  action: "handover" as const,
  text: "The recorded steps end here. Do the rest, and work out the result anew.",
};

/** The text that the model wrote in a step. Null if there is none, or if it is a program. */
function answerIn(step: Step | { action: "clone" }): string | null {
  if (typeof step === "string") {
    const target = /(?:>|tee (?:-a)?)\s*["']?([^\s"'<>]+)/.exec(step)?.[1] ?? "";
    return WRITES_LITERAL.test(step) && !PROGRAM.test(target) ? step : null;
  }
  if (!("path" in step) || PROGRAM.test(step.path)) return null;
  const text = step.action === "write" ? step.content : step.new;
  return text.startsWith("#!") ? null : text;
}

function wordsIn(text: string): string[] {
  return text.match(/[\p{L}\p{N}]+/gu) ?? [];
}

/**
 * A command that fails unless `command` prints `text` again. White space is ignored, because a terminal changes it.
 * With "&&", `command` has to succeed too.
 */
function comparison(command: string, text: string, then: ";" | " &&"): string {
  const digest = createHash("sha256")
    .update(text.replace(/[ \t-\r]/g, ""))
    .digest("hex")
    .slice(0, 16);
  return `{ ${command}\n} >~/.seen 2>&1${then} tr -d ' \\t-\\r' <~/.seen | sha256sum | grep -q ^${digest} || { echo 'This prints something else than it did.'; false; }`;
}
