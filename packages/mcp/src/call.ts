import { parseTarget, RoslinError, sanitize, toFailure } from "@roslin/client";
import { MAX_RESULT_CHARS, startOf } from "./page.ts";
import type { Call, ServerState, Tool } from "./tool.ts";

/** Runs a tool. Every result, and every error, is masked and bounded here. */
export async function callTool(tool: Tool, args: Record<string, unknown>, state: ServerState, signal: AbortSignal) {
  const { roslin, background } = state;
  let { redactor } = roslin;
  const open: Call["open"] = async (typed) => {
    const target = parseTarget(typed);
    background.throwIfFailed(target.swarm);
    if (background.isStarting(target.swarm))
      throw new RoslinError("conflict", `${target.swarm} is still starting. Call \`wait\`.`);
    const swarm = await roslin.open(target);
    redactor = swarm.redactor;
    return swarm;
  };
  const content = (text: string) => [
    { type: "text" as const, text: startOf(roslin.redactor.text(redactor.text(text)), MAX_RESULT_CHARS) },
  ];
  try {
    const result = await tool.run(args, { ...state, signal, open });
    // In JSON, a secret with a quote in it would no longer be found.
    return { content: content(typeof result === "string" ? result : JSON.stringify(redactor.deep(result))) };
  } catch (error) {
    return { content: content(sanitize(toFailure(error).message)), isError: true };
  }
}
