import { resolve } from "node:path";
import { type Env, Home, loadEnvironment, type Progress } from "@roslin/system";

/** Where a command runs, and with what. */
export interface Context {
  cwd: string;
  /** The process's variables, over those of `.env`. */
  env: Env;
  /** The files that no sandbox of this machine may read, and no snapshot may hold. */
  secretFiles: string[];
  home: Home;
  /** Reports anything slow, such as a download. */
  progress: Progress;
}

/** `envFile` is a `.env` that the user has called their own. It is read in place of the one in `cwd`. */
export function createContext(cwd: string, exported: Env, progress: Progress, envFile?: string): Context {
  const { env, files } = loadEnvironment(exported, cwd, envFile);
  const named = [env.ROSLIN_NATS_CREDS, env.ROSLIN_NATS_KEY].flatMap((path) => (path ? [resolve(cwd, path)] : []));
  return { cwd, env, secretFiles: [...files, ...named], home: Home.from(env), progress };
}
