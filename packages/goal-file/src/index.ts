export { chooseModel, findModel } from "./models.ts";
export { type Overrides, readDurationFlag, readLimits } from "./overrides.ts";
export { digestOf, type Goal, type GoalSource, readGoal } from "./read.ts";
