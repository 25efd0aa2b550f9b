import { resolve } from "node:path";
import type { Overrides } from "@roslin/goal-file";
import type { Context } from "./context.ts";

/** What stands over a goal, as a command's flags or a program give it. */
export interface GoalOptions extends Omit<Overrides, "vars" | "limits" | "approve"> {
  vars?: object;
  limits?: object;
  approve?: string | string[];
}

export function toOverrides(
  { cwd }: Context,
  { model, baseUrl, debug, sandbox, workspace, vars, limits, approve }: GoalOptions,
): Overrides {
  return {
    model,
    baseUrl,
    debug,
    sandbox,
    workspace: workspace === undefined ? undefined : resolve(cwd, workspace),
    vars: asTexts(vars),
    limits: asTexts(limits),
    approve: approve === undefined ? undefined : [approve].flat(),
  };
}

export function asTexts(values: object | undefined): Record<string, string> | undefined {
  return (
    values &&
    Object.fromEntries(
      Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]])),
    )
  );
}
