import type { Caller, CallerCalls } from "@roslin/protocol";
import type { Env, Home } from "@roslin/system";

/** What one clone's added tools are given, and may ask of its worker. */
export interface Setting {
  swarm: string;
  clone: string;
  /** Its folder on this machine, if it is on this one. */
  workspace: string | null;
  vars: Record<string, string>;
  home: Home;
  /** The worker's own. A tool gets only the variables that it names. */
  env: Env;
  caller: Caller<CallerCalls>;
  blob(hash: string): Promise<string>;
  /** Keeps a value out of journals and logs. */
  conceal(secret: string): void;
}
