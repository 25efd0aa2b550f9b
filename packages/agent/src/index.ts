export type { Clone, ModelFacts, SandboxCaller } from "./clone.ts";
export { type Eviction, live } from "./live.ts";
export * from "./process/calls.ts";
export * from "./process/frames.ts";
export * from "./process/request-change.ts";
export { PromptRenderer } from "./prompt-renderer.ts";
export type { SwarmLink } from "./swarm-link.ts";
export { warmUp } from "./tools/index.ts";
export type { WorkerServices } from "./worker-services.ts";
