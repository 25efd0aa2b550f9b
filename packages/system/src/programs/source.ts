import type { Env } from "../home.ts";
import type { Progress } from "../start-service.ts";
import type { Version } from "./versions.ts";

export interface Program {
  name: string;
  /** What system package managers call it. */
  package: string;
  /** A copy older than `current` is used only if no newer one can be had, and one older than `oldest` is never used. */
  versions?: { oldest: Version; current: Version };
  /** In the order to try them. */
  sources: Source[];
}

export interface Source {
  name: string;
  /** The version that it provides is known to be current. */
  isCurrent?: boolean;
  /** Puts the program somewhere in `scratch`, and returns its path. */
  fetch(program: Program, scratch: string, env: Env, progress: Progress): Promise<string>;
}
