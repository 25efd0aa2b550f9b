export type { Clone, ModelFacts, SandboxCaller } from "./clone.ts";
export type { Equipment } from "./equipment.ts";
export { type Eviction, live } from "./live.ts";
export type { SwarmLink } from "./swarm-link.ts";
export { warmUp } from "./tools/index.ts";
export { Voice } from "./voice.ts";
