import type { z } from "@roslin/extensions/toolkit";
import type { Overrides } from "@roslin/goal-file/overrides";
import type { FunctionTool, LimitsDefinition } from "./definition.ts";

export interface StartOptions extends Omit<Overrides, "limits"> {
  name?: string;
  limits?: LimitsDefinition;
  /** The swarm runs in the background, and does not keep this process alive. */
  detach?: boolean;
}

export interface OpenOptions {
  /** The functions that its goal was given. It cannot go on without them. */
  tools?: readonly FunctionTool[];
  /** The goal's Zod schemas that have refinements, in the goal's order. The swarm cannot go on without them either. */
  schemas?: readonly z.ZodType[];
}

export type LoadOptions = Pick<StartOptions, "name" | "workspace" | "sandbox"> & OpenOptions;

export interface ResumeOptions
  extends Pick<
    StartOptions,
    "model" | "baseUrl" | "effort" | "limits" | "vars" | "debug" | "detach" | "sample" | "notify"
  > {
  /** Retry the clones that failed, were skipped or were stopped. */
  failed?: boolean;
  /** A changed goal file to adopt, or a new goal in words with its check. */
  file?: string;
  goal?: string;
  check?: string;
}
