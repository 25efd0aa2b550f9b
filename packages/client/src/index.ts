export { type Goal, type Overrides, readDurationFlag, readLimits } from "@roslin/goal-file";
export {
  installed,
  installedVersion,
  isInForeground,
  randomId,
  replaceFile,
  reviewDotenv,
  secretsIn,
} from "@roslin/system";
export { Attachment, likelyClone } from "./attachment.ts";
export { Chat, saidTo } from "./chat.ts";
export { Client, isAtRest, parseTarget } from "./client.ts";
export { type Hub, openHub } from "./cluster/hub.ts";
export { Member, type Role } from "./cluster/member.ts";
export { readTerms, type TypedTerms, usualAccept } from "./cluster/terms.ts";
export { type Context, createContext } from "./context.ts";
export * from "./display.ts";
export { distill } from "./distill/distill.ts";
export { examine } from "./doctor.ts";
export { bringBack, type Pull, pullFiles } from "./files/pull.ts";
export {
  chatGoal,
  editedFile,
  goalFromData,
  goalFromWords,
  loadExport,
  loadFile,
  loadGoalFile,
  writeStarter,
} from "./goals.ts";
export { Memories } from "./memories.ts";
export { asTexts, type GoalOptions, toOverrides } from "./options.ts";
export { Pair } from "./pair.ts";
export { Run } from "./run.ts";
export { exportSwarm, foldLedger } from "./state/export.ts";
export { checkExport, type Export, isExport } from "./state/format.ts";
export { importSwarm, refuseOverrides } from "./state/import.ts";
export { awaitHearing, goOn, reply, spawn, tell, type Waker } from "./talk.ts";
export { Closeup } from "./views/closeup.ts";
export { type Edits, editsOf } from "./views/edits.ts";
export { Emulator } from "./views/emulator.ts";
export { Observation } from "./views/observation.ts";
export { readRecording } from "./views/recording.ts";
