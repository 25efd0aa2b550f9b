import type { IncomingMessage } from "node:http";
import { type Client, RoslinError } from "@roslin/client";
import * as z from "zod";
import type { Action } from "../api.ts";

const MAX_BYTES = 512 * 1024;

/** Performs an action that a user has asked for on the page. */
export async function act(client: Client, request: IncomingMessage): Promise<object> {
  const { swarm, clone, ...action } = parse(await bodyOf(request));
  const target = { swarm, clone };
  const handle = client.open(target);
  switch (action.verb) {
    case "tell":
      return handle.tell(action.text);
    case "answer":
      return handle.answer(action.text, action);
    case "approve":
      return handle.approve(action);
    case "deny":
      return handle.deny(action.text, action);
    case "pause":
      return handle.pause("it was paused from the dashboard").then(() => target);
    case "resume":
      return handle.resumeInBackground().then(() => target);
    case "stop":
      return handle.stop();
  }
}

function parse(body: string): Action {
  const target = { swarm: z.string(), clone: z.string().optional() };
  const [text, question] = [z.string(), z.int().min(1)];
  const shape = z.discriminatedUnion("verb", [
    z.object({ ...target, verb: z.literal("tell"), text }),
    z.object({ ...target, verb: z.literal(["answer", "deny"]), question, text }),
    z.object({ ...target, verb: z.literal("approve"), question, always: z.boolean().optional() }),
    z.object({ ...target, verb: z.literal(["pause", "resume", "stop"]) }),
  ]);
  try {
    return shape.parse(JSON.parse(body));
  } catch (error) {
    throw new RoslinError("bad_input", "That is no action of the dashboard's.", { cause: error });
  }
}

async function bodyOf(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes > MAX_BYTES)
      throw new RoslinError("too_large", `A request may have up to ${MAX_BYTES} bytes. Put a long text in a file.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
