export { headOf } from "@roslin/base";
export type { Context, Role } from "@roslin/daemon";
export { readDurationFlag } from "@roslin/goal-file";
export type { ScheduleView } from "@roslin/protocol";
export {
  installed,
  installedVersion,
  isInForeground,
  randomId,
  replaceFile,
  reviewDotenv,
  secretsIn,
} from "@roslin/system";
export type { Branch, Delivered } from "./api/files.ts";
export type { Bisected } from "./api/history.ts";
export type { StartOptions } from "./api/options.ts";
export type { JoinOptions, Service } from "./api/roslin.ts";
export type { Chat } from "./chat/chat.ts";
export { saidTo, typedPart } from "./chat/message.ts";
export { chooseChatWorkspace } from "./chat/open.ts";
export { Client, parseTarget } from "./client.ts";
export type { AcceptedGoal, ConfinedClient } from "./confined/client.ts";
export type { ConfinedGoal } from "./confined/goals.ts";
export { CONFINED_PERMISSIONS } from "./confined/policy.ts";
export type { ConfinedSwarm, SwarmReport } from "./confined/swarm.ts";
export * from "./display.ts";
export { ELSEWHERE, hasFailedToDeliver } from "./files/deliver.ts";
export { editedFile, loadGoalFile } from "./goals/load.ts";
export { namesAtStart } from "./goals/names.ts";
export type { Memories } from "./memories.ts";
export type { ListSummary, Run, RunResult } from "./run/run.ts";
export { NoModelChosen } from "./run/start.ts";
export type { SwarmHandle } from "./swarm.ts";
export type { Attachment } from "./views/attachment.ts";
export type { CloneMonitor } from "./views/clone-monitor.ts";
export type { Edits } from "./views/edits.ts";
export { Emulator } from "./views/emulator.ts";
export { requireHigherLimit } from "./views/limits.ts";
export type { Observation } from "./views/observation.ts";
export { previewGoal } from "./views/preview.ts";
export { formatResults } from "./views/results.ts";
