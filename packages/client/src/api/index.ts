// All that the published library exports, except `Roslin` itself. Its declarations must need no package but Zod.
export { type ErrorCode, RoslinError } from "@roslin/base";
export { defineTool, type Tool, type ToolContext, z } from "@roslin/extensions/toolkit";
export type {
  CloneView,
  Delivery,
  Forecast,
  Memory,
  NodeView,
  Notification,
  QuestionView,
  Results,
  ScheduleView,
  Status,
  SwarmSummary,
  SwarmView,
} from "@roslin/protocol";
export type * from "./chat.ts";
export type * from "./definition.ts";
export type * from "./files.ts";
export type * from "./history.ts";
export type * from "./memory.ts";
export type * from "./options.ts";
export type * from "./roslin.ts";
export type * from "./swarm.ts";
export type * from "./trajectory.ts";
