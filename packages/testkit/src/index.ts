import { test as base } from "vitest";
import { Lab } from "./lab.ts";
import { usualSandbox } from "./needs.ts";

export { tokensInText } from "@roslin/base";
export { Bus } from "@roslin/bus";
export { loadGoalFile } from "@roslin/client";
export { Session } from "@roslin/daemon";
export { installed, isCurrent, NATS_SERVER, obtain, signalProcess } from "@roslin/system";
export { pack, unpack } from "msgpackr";
export { Brokers } from "./brokers.ts";
export { convertToGguf } from "./gguf.ts";
export { KEY, Lab, using } from "./lab.ts";
export { call, finish, frames, httpError, shell, speaking, together } from "./model/script.ts";
export { ModelServer } from "./model/server.ts";
export { needsProgram, needsSandbox, sandboxKinds, skipFor, usualSandbox } from "./needs.ts";
export { processesWith } from "./processes.ts";
export { Rig } from "./rig.ts";
export { freePort, gate, until } from "./until.ts";

/** Vitest's `test`, with a `lab` that is cleared away afterwards. */
export const test = base.extend<{ lab: Lab }>({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
  lab: async ({}, use) => {
    const lab = new Lab(usualSandbox());
    await use(lab);
    await lab.close();
  },
});
