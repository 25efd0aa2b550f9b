import { hasCode } from "@roslin/base";
import { isPending, type ToolDefinition, type ToolSource } from "@roslin/protocol";
import type { ExtensionContext } from "./context.ts";

/** The functions of the program that runs the swarm. If it has exited, a call waits, since the swarm will pause. */
export function openFunctions(definitions: ToolDefinition[], context: ExtensionContext): ToolSource {
  const { caller, swarm, clone, vars, workspace, home } = context;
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
