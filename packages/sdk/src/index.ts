export { type Goal, type Overrides, readDurationFlag, readLimits } from "@roslin/goal-file";
export { installedVersion, isInForeground } from "@roslin/machine";
export {
  aborted,
  type CloneView,
  clip,
  DEFAULT_LOCAL_MODEL,
  type Frame,
  formatDuration,
  hasCode,
  LEAD,
  LOG_LEVELS,
  type LogLine,
  listNames,
  type Memory,
  messageOf,
  modelName,
  type NodeView,
  oneLine,
  openQuestions,
  PERMISSIONS,
  type Port,
  plural,
  type QuestionView,
  questionVerb,
  type Reply,
  RoslinError,
  resumeCommand,
  Serial,
  type Status,
  type SwarmState,
  type SwarmSummary,
  type SwarmView,
  sleep,
  type Terms,
  type Tokens,
  toFailure,
  viewSwarm,
} from "@roslin/protocol";
export { Attachment } from "./attachment.ts";
export { Chat, saidTo } from "./chat.ts";
export { Client, isAtRest, parseTarget } from "./client.ts";
export { type Hub, isOnCluster, openHub } from "./cluster/hub.ts";
export { Member, type Role } from "./cluster/member.ts";
export { readTerms, type TypedTerms } from "./cluster/terms.ts";
export { type Context, createContext } from "./context.ts";
export { examine } from "./doctor.ts";
export { changedFiles } from "./files/changed.ts";
export { belongsHere, type Pull, pullFiles } from "./files/pull.ts";
export { chatGoal, editedFile, goalFromWords, loadGoalFile, writeStarter } from "./goals.ts";
export { Memories } from "./memories.ts";
export { Pair } from "./pair.ts";
export { Run } from "./run.ts";
export { awaitHearing, type Delivery, reply, spawn, tell } from "./talk.ts";
