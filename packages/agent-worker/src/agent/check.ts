import { delimiter } from "node:path";
import { readLogin } from "@roslin/acp";
import { notInstalled, protocolFor } from "@roslin/acp/presets";
import type { WorkerControl } from "@roslin/protocol";
import { which } from "@roslin/system";
import type { Endpoints } from "../endpoints.ts";

/** Throws `setup` for an agent that could not start, before its swarm does. */
export async function checkAgent(
  endpoints: Endpoints,
  { agent, model: profile, isLent }: Parameters<WorkerControl["checkAgent"]>[0],
): Promise<null> {
  const { env } = endpoints;
  const model = agent.login ? null : await endpoints.resolve(profile, false);
  if (model) protocolFor(agent, model);
  if (isLent && agent.preset && !which(agent.command, env, env.PATH?.split(delimiter))) throw notInstalled(agent);
  if (agent.login) readLogin(agent, env);
  return null;
}
