import { availableParallelism } from "node:os";
import { RoslinError, suggest } from "@roslin/base";
import { ALL_PERMISSIONS, isLabel, LABEL_RULE, type NodePolicy, type Permission } from "@roslin/protocol";
import type { Env } from "@roslin/system";

/** A clone mostly waits for its model. */
const SLOTS_A_CORE = 8;

/** A machine's terms as its owner types them. A list may also be one text, with commas. */
export interface TypedTerms {
  slots?: number;
  label?: string[];
  accept?: string[];
}

export function readTerms({
  slots = SLOTS_A_CORE * availableParallelism(),
  label = [],
  accept = [],
}: TypedTerms): NodePolicy {
  const words = (typed: string[]) => [
    ...new Set(typed.flatMap((each) => each.toLowerCase().split(/[\s,]+/)).filter(Boolean)),
  ];
  if (!Number.isInteger(slots) || slots < 0) throw new RoslinError("bad_input", "--slots takes a whole number.");
  const labels = words(label);
  if (!labels.every(isLabel)) throw new RoslinError("bad_input", `A label is ${LABEL_RULE}.`);
  const accepts = words(accept).flatMap((word): Permission[] => {
    const found = ALL_PERMISSIONS.filter((each) => word === "all" || word === each);
    if (found.length > 0 || word === "none") return found;
    throw new RoslinError(
      "bad_input",
      `--accept does not know "${word}". ${suggest(word, [...ALL_PERMISSIONS, "all"])}`,
    );
  });
  return { pool: true, slots, labels, accepts };
}

/** While nobody else can reach the broker, every goal is this user's own. */
export function usualAccept(env: Env, listen: unknown): string[] {
  return listen === undefined && !env.ROSLIN_NATS_URL ? ["all"] : [];
}
