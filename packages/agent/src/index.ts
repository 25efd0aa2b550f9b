export type { Clone, ModelFacts, SandboxCaller } from "./clone.ts";
export { live } from "./live.ts";
export { Voice } from "./voice.ts";
