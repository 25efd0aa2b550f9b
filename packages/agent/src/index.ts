export type { Clone, ModelFacts } from "./clone.ts";
export * from "./process/calls.ts";
export * from "./process/frames.ts";
export * from "./process/request-change.ts";
export { PromptRenderer } from "./prompt-renderer.ts";
export type { SwarmLink } from "./swarm-link.ts";
export type { AgentServices, WorkerServices } from "./worker-services.ts";
