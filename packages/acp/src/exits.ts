import { oneLine, settlesWithin } from "@roslin/base";
import type { AgentEnd, AgentSpec } from "@roslin/protocol";
import type { Agent } from "./agent.ts";
import type { Exit } from "./bridge/routes.ts";
import { describeError } from "./connection.ts";
import { notInstalled } from "./presets/index.ts";

/** An agent's exit and the end of its output come separately, and within this time of each other. */
const TOGETHER_MS = 3000;

/** Waits until an agent has gone, and says what follows for its clone. */
export async function endOf(spec: AgentSpec, agent: Agent, exited: Promise<Exit | null>): Promise<AgentEnd> {
  const { disconnected } = agent;
  await Promise.race([disconnected, exited]);
  if (!(await settlesWithin(exited, TOGETHER_MS)))
    return {
      type: "failed",
      reason: `its agent's output has ended or cannot be read: ${describeError(await disconnected)}`,
    };
  const exit = await exited;
  if (!exit) return { type: "exited", how: "was lost with its sandbox" };
  await settlesWithin(disconnected, TOGETHER_MS);
  const { fault, signal, code, stderr } = exit;
  if (fault === "ENOENT") return { type: "failed", reason: notInstalled(spec).message };
  if (fault)
    return {
      type: "failed",
      reason: `its agent's program, ${spec.command}, cannot be run: ${oneLine(String(fault), 40)}`,
    };
  const how = `${signal ? `was killed by ${signal}` : `exited with ${code}`}${lastError(String(stderr))}`;
  // One that gives up before it has a session would only do so again.
  return agent.isOpen || signal
    ? { type: "exited", how }
    : { type: "failed", reason: `its agent did not start: it ${how}` };
}

/** A stack trace ends in lines that say less than its error does. */
function lastError(stderr: string): string {
  const words = /^\w*Error\b.*/im.exec(stderr)?.[0] ?? stderr.trim().split("\n").at(-1);
  return words ? `: ${oneLine(words, 200)}` : "";
}
