// What a program needs to build a cluster. Unlike the index, it does not bring Vitest.
export { Brokers } from "./brokers.ts";
export { KEY, Lab, type Running } from "./lab.ts";
export { chat } from "./model/chat.ts";
export { call, finish, type Reply, shell, type Turn, together } from "./model/script.ts";
export { ModelServer } from "./model/server.ts";
export type { Found } from "./processes.ts";
export { gate, until } from "./until.ts";
