import type { ModelRequest } from "@roslin/protocol";
import type { Clone } from "./clone.ts";
import { buildRequest } from "./request.ts";
import { toolsetOf } from "./tools/toolset.ts";

/** The request for a clone's next turn. One that waits for others, or for a person, asks for the longer cache. */
export async function nextRequest(clone: Clone): Promise<ModelRequest> {
  const { state } = clone.journal;
  const mayIdle = clone.assignment.spec.isChat || state.children.size > 0 || state.hasIdled;
  return { ...buildRequest(state, (await toolsetOf(clone)).offered), mayIdle };
}
