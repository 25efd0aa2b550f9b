import type { IncomingMessage } from "node:http";
import { type Client, requireHigherLimit } from "@roslin/client";
import * as z from "zod";
import type { Action } from "../api.ts";
import { readBody } from "./body.ts";
import type { Observations } from "./observations.ts";

/** Performs an action that a user has asked for on the page. */
export async function act(client: Client, observations: Observations, request: IncomingMessage): Promise<object> {
  const { swarm, clone, ...action } = await readBody(request, actionShape());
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
    case "retry":
      await (await handle.resumeRun({ failed: true, detach: true })).detach();
      return target;
    case "raise": {
      const found = await handle.find();
      requireHigherLimit((await observations.of(found)).state, found.clone, action.limit, action.value);
      await (await handle.resumeRun({ limits: { [action.limit]: action.value }, detach: true })).detach();
      return target;
    }
    case "fork": {
      const [tell, model] = [action.text, action.model].map((typed) => typed.trim() || undefined);
      return { swarm: (await handle.fork({ at: action.at, tell, model, detach: true })).name };
    }
    case "stop":
      return handle.stop();
  }
}

function actionShape(): z.ZodType<Action> {
  const target = { swarm: z.string(), clone: z.string().optional() };
  const [text, question] = [z.string(), z.int().min(1)];
  return z.discriminatedUnion("verb", [
    z.object({ ...target, verb: z.literal("tell"), text }),
    z.object({ ...target, verb: z.literal(["answer", "deny"]), question, text }),
    z.object({ ...target, verb: z.literal("approve"), question, always: z.boolean().optional() }),
    z.object({
      ...target,
      verb: z.literal("raise"),
      limit: z.literal(["steps", "tokens", "usd", "time"]),
      value: text,
    }),
    z.object({ ...target, verb: z.literal("fork"), at: z.int().min(0), text, model: text }),
    z.object({ ...target, verb: z.literal(["pause", "resume", "retry", "stop"]) }),
  ]);
}
