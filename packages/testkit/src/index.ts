export { RoslinError, tokensInText } from "@roslin/base";
export { Bus, NotReady } from "@roslin/bus";
export { loadGoalFile } from "@roslin/client";
export { Session } from "@roslin/daemon";
export { subjects } from "@roslin/protocol";
export { BWRAP, installed, NATS_SERVER, obtain, signalProcess } from "@roslin/system";
export { pack, unpack } from "msgpackr";
export * from "./agents.ts";
export { Brokers } from "./brokers.ts";
export { test } from "./fixtures.ts";
export { convertToGguf } from "./gguf.ts";
export { ISOLATED, statuses, using } from "./goals.ts";
export { png, pngChunk } from "./images.ts";
export { Internet, UNSHARE } from "./internet.ts";
export { GIT_CONFIG, KEY, Lab } from "./lab.ts";
export { call, finish, frames, httpError, shell, speaking, together } from "./model/script.ts";
export { ModelServer } from "./model/server.ts";
export {
  needsAgents,
  needsCurrentNats,
  needsHarbor,
  needsProgram,
  needsSandbox,
  sandboxKinds,
  skipFor,
  usualSandbox,
} from "./needs.ts";
export { processesWith } from "./processes.ts";
export { startProxy } from "./proxy.ts";
export { Rig } from "./rig.ts";
export { listen, tempFolder } from "./scratch.ts";
export { freePort, gate, until } from "./until.ts";
