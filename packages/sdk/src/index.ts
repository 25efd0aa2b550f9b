export { type Goal, type Overrides, readDurationFlag, readLimits } from "@roslin/goal-file";
export { installedVersion } from "@roslin/machine";
export {
  type CloneView,
  clip,
  DEFAULT_LOCAL_MODEL,
  formatDuration,
  hasCode,
  LOG_LEVELS,
  type LogLine,
  listNames,
  modelName,
  oneLine,
  type Port,
  plural,
  RoslinError,
  type Status,
  type SwarmSummary,
  type SwarmView,
  type Tokens,
  toFailure,
} from "@roslin/protocol";
export { changedFiles } from "./changed-files.ts";
export { Client, parseTarget } from "./client.ts";
export { type Context, createContext } from "./context.ts";
export { examine } from "./doctor.ts";
export { goalFromWords, loadGoalFile, writeStarter } from "./goals.ts";
export { Pair } from "./pair.ts";
export { Run, tell } from "./run.ts";
