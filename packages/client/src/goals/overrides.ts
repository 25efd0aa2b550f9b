import { resolve } from "node:path";
import type { Context } from "@roslin/daemon";
import type { Overrides } from "@roslin/goal-file";
import type { StartOptions } from "../api/options.ts";

/** Options as the goal-file reader takes them: values are texts, and the workspace's path is absolute. */
export function toOverrides({ cwd }: Context, options: StartOptions): Overrides {
  const { workspace, vars, limits } = options;
  return {
    ...options,
    workspace: workspace === undefined ? undefined : resolve(cwd, workspace),
    vars: asTexts(vars),
    limits: asTexts(limits),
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
