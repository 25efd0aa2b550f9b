import { type Env, Home, loadEnvironment, type Progress } from "@roslin/machine";

/** Where a command runs, and with what. */
export interface Context {
  cwd: string;
  /** The process's variables, over those of `.env`. */
  env: Env;
  envFile: string | null;
  home: Home;
  /** For news of anything slow, such as a download. */
  progress: Progress;
}

export function createContext(cwd: string, exported: Env, progress: Progress): Context {
  const { env, file } = loadEnvironment(exported, cwd);
  return { cwd, env, envFile: file, home: Home.from(env), progress };
}
