import type { Env } from "../home.ts";
import type { Progress } from "../start-service.ts";

export interface Program {
  name: string;
  /** What system package managers call it. */
  package: string;
  /** In the order to try them. */
  sources: Source[];
}

export interface Source {
  name: string;
  /** Puts the program somewhere in `scratch`, and returns its path. */
  fetch(program: Program, scratch: string, env: Env, progress: Progress): Promise<string>;
}
