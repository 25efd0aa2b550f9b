export { readGoalData, readLoopGpt } from "./data.ts";
export { isLoopGpt } from "./foreign/loopgpt.ts";
export type { GoalKey } from "./keys.ts";
export { chooseModel, findModel } from "./models.ts";
export { notifyOfEnvironment, readNotifyFlag, requireOutside } from "./notify.ts";
export {
  type Overrides,
  readAgeFlag,
  readDurationFlag,
  readEffortFlag,
  readLimits,
  readSampleFlag,
  readSandboxFlag,
} from "./overrides.ts";
export { defaultWorkspace, type ReadGuard } from "./paths.ts";
export { digestOf, type Goal, readGoal } from "./read.ts";
export { toGoalKeys, toYaml } from "./write.ts";
