import type { CloneSpec, Step } from "./spec.ts";

/** A step in one line. A shell command is returned as it is, and may have several. */
export function describeStep(step: Step): string {
  if (typeof step === "string") return step;
  if (step.action === "handover") return "hand over to the model";
  if (step.action === "wait") return `wait for ${step.names.join(", ")}`;
  return step.action === "clone" ? `clone ${step.child.name}: ${goalOf(step.child)}` : `${step.action} ${step.path}`;
}

/** A clone's goals, or its commands if it has no goals. */
export function goalOf({ goals, commands }: CloneSpec): string {
  return (goals.length > 0 ? goals : commands.map(describeStep)).join("\n");
}

/** The clones that a clone's `commands` start. */
export function plannedChildren({ commands }: CloneSpec): CloneSpec[] {
  return commands.flatMap((step) => (typeof step !== "string" && step.action === "clone" ? [step.child] : []));
}
