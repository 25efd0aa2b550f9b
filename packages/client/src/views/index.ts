export type { Attachment } from "./attachment.ts";
export type { CloneMonitor } from "./clone-monitor.ts";
export type { Edits } from "./edits.ts";
export { Emulator } from "./emulator.ts";
export type { Observation } from "./observation.ts";
export { formatResults } from "./results.ts";
