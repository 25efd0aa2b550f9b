import type { Env } from "../home.ts";
import type { Progress } from "../start-service.ts";

export interface Program {
  name: string;
  /** What system package managers call it. */
  package: string;
  /** A copy that is older than this, as [MAJOR, MINOR], is used only if no newer one can be had. */
  currentFrom?: [number, number];
  /** In the order to try them. */
  sources: Source[];
}

export interface Source {
  name: string;
  /** The version that it provides is known to be at least `currentFrom`. */
  isCurrent?: boolean;
  /** Puts the program somewhere in `scratch`, and returns its path. */
  fetch(program: Program, scratch: string, env: Env, progress: Progress): Promise<string>;
}
