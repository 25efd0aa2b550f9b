export type { Attachment } from "./attachment.ts";
export type { CloneMonitor } from "./clone-monitor.ts";
export type { Edits } from "./edits.ts";
export { Emulator } from "./emulator.ts";
export { requireHigherLimit } from "./limits.ts";
export type { Observation } from "./observation.ts";
export { previewGoal } from "./preview.ts";
export { formatResults } from "./results.ts";
