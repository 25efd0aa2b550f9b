// What the benchmarks and the chaos suite use. Unlike the index, this does not import Vitest.
export { scriptedAgent } from "./agents.ts";
export { Brokers } from "./brokers.ts";
export type { Running } from "./command.ts";
export { KEY, Lab } from "./lab.ts";
export { chat } from "./model/chat.ts";
export { PromptCache } from "./model/prompt-cache.ts";
export { call, finish, httpError, type Reply, shell, type Turn, together } from "./model/script.ts";
export { ModelServer } from "./model/server.ts";
export type { ProcessInfo } from "./processes.ts";
export { Rig, type SandboxClient } from "./rig.ts";
export { gate, until } from "./until.ts";
