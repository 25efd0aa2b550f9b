import { RoslinError } from "@roslin/base";
import type { Effort, Limits, SandboxSpec } from "@roslin/protocol";
import type * as z from "zod";
import { count, duration } from "./scalars.ts";
import { effort, limits, sandboxKind } from "./schema.ts";
import { parseAt } from "./shapes.ts";

/** A URL, or a command that gets each notification on its input. */
export type NotifyOption = string | { command: string; env?: Record<string, string> };

/**
 * The options that override a goal, as the flags of `roslin run` do. Values are text, as they would be in the file.
 * The library's options and the CLI's flags both take their types from here.
 */
export interface Overrides {
  /** The preset of the agent that runs every clone. */
  agent?: string;
  model?: string;
  baseUrl?: string;
  effort?: string;
  debug?: boolean;
  sandbox?: string;
  /** `always`, `never`, or patterns of commands. */
  approve?: string | string[];
  workspace?: string;
  /** The branch that gets the results. */
  branch?: string;
  /** The lead's check. */
  check?: string;
  /** How many items of each list to run before pausing. */
  sample?: number | string;
  /** Where notifications go, in place of the goal's `notify`. `none` sends none. */
  notify?: NotifyOption | readonly NotifyOption[];
  vars?: Record<string, string>;
  limits?: Record<string, string>;
}

export function readOverride<T extends z.ZodType>(flag: string, schema: T, value: unknown): z.output<T> | undefined {
  if (value === undefined) return undefined;
  return parseAt(schema, value, [], {
    error(path, message) {
      throw new RoslinError("bad_input", `${[flag, ...path].join(" ")}: ${message}`);
    },
  });
}

export function readDurationFlag(flag: string, typed: string | undefined): number | undefined {
  return readOverride(flag, duration, typed);
}

export function readAgeFlag(flag: string, typed: string): number {
  return /^0 ?[a-z]*$/i.test(String(typed).trim()) ? 0 : (readOverride(flag, duration, String(typed)) ?? 0);
}

export function readSandboxFlag(typed: string | undefined): SandboxSpec["kind"] | undefined {
  return readOverride("--sandbox", sandboxKind, typed);
}

export function readEffortFlag(typed: string | undefined): Effort | undefined {
  return readOverride("--effort", effort, typed);
}

export function readSampleFlag(typed: number | string | undefined): number | undefined {
  return readOverride("--sample", count(1), typed === undefined ? typed : String(typed));
}

export function readLimits(typed: Record<string, string> | undefined): Partial<Limits> {
  return readOverride("--limit", limits, typed) ?? {};
}
