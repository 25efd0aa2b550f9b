import { hasCode } from "@roslin/base";
import { isPending, type ToolDefinition, type ToolSource } from "@roslin/protocol";
import type { Setting } from "./setting.ts";

/** The functions of the program that runs the swarm. If that has gone, the swarm is about to pause, so a call waits. */
export function openFunctions(definitions: ToolDefinition[], setting: Setting): ToolSource {
  const { caller, swarm, clone, vars, workspace, home } = setting;
  return {
    definitions,
    async call(call, signal) {
      for (;;) {
        signal.throwIfAborted();
        const answer = await caller("call", { swarm, clone, vars, workspace, machine: home.machineId(), call }).catch(
          (error) => (hasCode(error, "unavailable") ? null : Promise.reject(error)),
        );
        if (answer && !isPending(answer)) return answer;
      }
    },
    close: async () => {},
  };
}
