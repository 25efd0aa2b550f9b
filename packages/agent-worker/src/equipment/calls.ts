import { randomUUID } from "node:crypto";
import type { Equipment } from "@roslin/agent";
import { messageOf, RoslinError } from "@roslin/base";
import { type Assignment, type Handlers, type LogEntry, refinementOf } from "@roslin/protocol";
import type { Browser } from "@roslin/web";
import type { Workplace } from "../workplace.ts";
import { memoryCalls } from "./memory.ts";

/** `errand` gives a signal that aborts when the clone cuts this call short, or its process has gone. */
export function equipmentCalls(
  assignment: Assignment,
  place: Workplace,
  log: (entry: LogEntry) => void,
  errand: () => AbortSignal,
): Handlers<Omit<Equipment, "cut">> {
  const { endpoints, toolboxes } = place;
  const { env, redactor } = endpoints;
  const { spec, key, limits } = assignment;
  let browser: Browser | undefined;
  return {
    ...memoryCalls(assignment, place.library, endpoints, log),
    async search({ query }) {
      const signal = errand();
      return redactor.deep(
        await (await import("@roslin/web")).search(query, spec.web, endpoints.envFor(spec.web.searchUrl), signal),
      );
    },
    async browse(visit) {
      const signal = errand();
      browser ??= new (await import("@roslin/web")).Browser(spec.web, env);
      return redactor.deep(await browser.browse(visit, signal));
    },
    async vet({ text }) {
      // A result is handed out masked, and has to fit as it then is.
      const vetted = (await import("@roslin/goal-file/results")).vet(spec.result ?? {}, redactor.text(text));
      const name = refinementOf(spec.result);
      if (name === null || "faults" in vetted) return vetted;
      const call = { id: randomUUID(), name, input: vetted, isRepeat: false };
      const result = await (await toolboxes.of(assignment)).ask(call, errand());
      if (result.type === "returned" && result.text === "") return vetted;
      return {
        faults: redactor.text(
          result.type === "returned" ? result.text : "message" in result ? result.message : result.type,
        ),
      };
    },
    instructions: async () =>
      spec.instructions === null ? "" : redactor.text(await place.text(key, spec.instructions)),
    addedTools: async () =>
      (await toolboxes.of(assignment)).definitions().catch((error) => {
        throw new RoslinError("setup", redactor.text(messageOf(error)));
      }),
    async callAdded(call) {
      const result = await (await toolboxes.of(assignment)).call(call, limits.toolTimeMs);
      // A tool's state is shown to nobody, and goes back to the tool.
      return result.type === "returned" ? { ...result, text: redactor.text(result.text) } : redactor.deep(result);
    },
  };
}
