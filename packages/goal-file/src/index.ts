export { chooseModel } from "./models.ts";
export { type Overrides, readDurationFlag, readLimits } from "./overrides.ts";
export { type Goal, type GoalSource, readGoal } from "./read.ts";
