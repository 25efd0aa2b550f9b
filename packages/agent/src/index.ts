export type { Clone, ModelFacts, SandboxCaller } from "./clone.ts";
export type { Equipment } from "./equipment.ts";
export { live } from "./live.ts";
export { Voice } from "./voice.ts";
