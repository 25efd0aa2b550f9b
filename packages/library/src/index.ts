export { type ErrorCode, RoslinError } from "@roslin/base";
export { defineTool, type Tool, type ToolContext, z } from "@roslin/extensions/toolkit";
export type {
  CloneView,
  Delivery,
  Memory,
  NodeView,
  QuestionView,
  Status,
  SwarmSummary,
  SwarmView,
} from "@roslin/protocol";
export type * from "./definition.ts";
export { load, open, Roslin, run, start } from "./roslin.ts";
export type * from "./types.ts";
