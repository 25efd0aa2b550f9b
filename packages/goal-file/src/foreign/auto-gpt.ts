import { isObject } from "@roslin/base";
import { parseTraits } from "@roslin/protocol";
import * as z from "zod";
import type { GoalDocument } from "../document.ts";
import { dollars, text } from "../scalars.ts";
import { defined, list, parseAt } from "../shapes.ts";

const settings = z
  .object({ ai_name: text, ai_role: list(text), ai_goals: list(text), api_budget: dollars, constraints: list(text) })
  .partial();

/** Dolly appends the personality and the attributes to a role in this form. */
const SUFFIX = /\s*\bwith (BIG5_PERSONALITY|ATTRIBUTES)="([^"]*)"/g;

export function isAutoGpt(value: unknown): boolean {
  return isObject(value) && Object.keys(value).some((key) => key !== "constraints" && key in settings.shape);
}

/** Converts an `ai_settings.yaml` to the keys of a goal file or a template. It warns of keys with no counterpart. */
export function fromAutoGpt(document: GoalDocument, isTemplate: boolean): Record<string, unknown> {
  const parsed = parseAt(settings, document.value, [], document) ?? {};
  const { ai_name: name, ai_role = [], ai_goals: goals = [], api_budget, constraints } = parsed;
  document.problems.throwIfAny();
  if (goals.length === 0 && !isTemplate) document.error(["ai_goals"], 'There is nothing to do. List some "ai_goals".');
  for (const key of Object.keys(Object(document.value)).filter((each) => !Object.hasOwn(settings.shape, each)))
    document.warn([key], `"${key}" has no counterpart in Roslin, and was not carried over.`);
  if (isTemplate && name && !/^<(CLONE_)?NAME>$/.test(name))
    document.warn(["ai_name"], "A clone has the name that its superior gives it, so this was not carried over.");

  const role = ai_role.join("; ");
  const { BIG5_PERSONALITY: traits = "", ATTRIBUTES: attributes = "" } = Object.fromEntries(
    [...role.matchAll(SUFFIX)].map(([, key, value]) => [key, value?.trim()]),
  );
  const hasTraits = Object.keys(parseTraits(traits) ?? {}).length > 0;
  if (!parseTraits(traits) && !/^(<.*>)?$/.test(traits))
    document.warn(["ai_role"], `"${traits}" is not five levels from 1 to 5, and was not carried over.`);
  return defined({
    name: isTemplate ? undefined : name,
    role: role.replace(SUFFIX, "") || undefined,
    goals,
    constraints,
    personality: hasTraits ? traits : undefined,
    attributes: /^(none)?$/i.test(attributes) ? undefined : attributes.split(/\s*,\s*/),
    limits: api_budget ? { usd: String(api_budget) } : undefined,
  });
}
