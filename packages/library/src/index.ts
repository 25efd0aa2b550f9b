export {
  type CloneView,
  type Delivery,
  type ErrorCode,
  type Memory,
  type NodeView,
  type QuestionView,
  RoslinError,
  type Status,
  type SwarmSummary,
  type SwarmView,
} from "@roslin/protocol";
export { defineTool, type Tool, type ToolContext, z } from "@roslin/toolbox/toolkit";
export type * from "./definition.ts";
export { load, open, Roslin, run, start } from "./roslin.ts";
export type * from "./types.ts";
