import type { Caller, CallerCalls } from "@roslin/protocol";
import type { Env, Home } from "@roslin/system";

/** What a worker provides to one clone's extensions. */
export interface ExtensionContext {
  swarm: string;
  clone: string;
  /** The folder of the clone's workspace, or null if that is on another machine. */
  workspace: string | null;
  vars: Record<string, string>;
  home: Home;
  /** The worker's environment. A tool gets only the variables that it names. */
  env: Env;
  caller: Caller<CallerCalls>;
  blob(hash: string): Promise<string>;
  /** Keeps a value out of journals and logs. */
  addSecret(secret: string): void;
  /** Tells the user, in the clone's log. */
  warn(message: string): void;
}
