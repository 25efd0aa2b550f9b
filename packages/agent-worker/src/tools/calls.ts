import { randomUUID } from "node:crypto";
import type { CloneToWorker, WorkerServices } from "@roslin/agent";
import { messageOf, RoslinError } from "@roslin/base";
import { HostReporter } from "@roslin/bus";
import { type Handlers, hostListsOf, refinementOf } from "@roslin/protocol";
import type { Browser } from "@roslin/web";
import type { CloneContext } from "../context.ts";
import type { ModelClient } from "../model/client.ts";
import { judgeRace } from "./judge.ts";
import { listCalls } from "./lists.ts";
import { memoryCalls } from "./memory.ts";
import { deliverParts } from "./result-parts.ts";

/**
 * The parts of a clone's tools that run in its worker. `newSignal` gives a signal that aborts when the clone cancels
 * the call, or its process exits.
 */
export function toolCalls(
  context: CloneContext,
  model: ModelClient,
  newSignal: () => AbortSignal,
  sandbox: Handlers<CloneToWorker>["sandbox"],
): Handlers<Omit<WorkerServices, "cancel">> {
  const { worker, assignment } = context;
  const { endpoints, extensions } = worker;
  const { env, redactor } = endpoints;
  const { spec, key, limits } = assignment;
  const within = hostListsOf(spec.sandbox);
  const hosts = new HostReporter(worker.bus, { key, clone: spec.name }, redactor);
  let browser: Browser | undefined;
  const save = async (name: string, text: string) => {
    const saved = await sandbox({ method: "attach", request: { name, text, encoding: "base64" } });
    return (saved as { path: string }).path;
  };
  return {
    ...memoryCalls(context, model),
    ...listCalls(context, sandbox),
    judge: (entries) => judgeRace(model, sandbox, entries, newSignal()),
    async search({ query }) {
      const signal = newSignal();
      const { search } = await import("@roslin/web");
      const machine = { env: endpoints.envFor(spec.web.searchUrl), home: worker.home, within };
      return redactor.deep(await search(query, spec.web, machine, signal));
    },
    async browse(request) {
      const signal = newSignal();
      browser ??= new (await import("@roslin/web")).Browser(spec.web, within, env, (host) => hosts.add(host));
      const result = await browser.browse(request, signal);
      await hosts.reported();
      // A secret could match an image's base64 by chance, and a mask would break it.
      return result.type === "image" ? { ...result, url: redactor.text(result.url) } : redactor.deep(result);
    },
    async validateResult({ text }) {
      // The user receives the result masked, so the masked text is what has to match the schema.
      const checked = (await import("@roslin/goal-file/results")).validateResult(
        spec.result ?? {},
        redactor.text(text),
      );
      const name = refinementOf(spec.result);
      if (name === null || "faults" in checked) return checked;
      const call = { id: randomUUID(), name, input: checked, isRepeat: false };
      const result = await (await extensions.of(assignment)).callFunction(call, newSignal());
      if (result.type === "returned" && result.text === "") return checked;
      const faults = result.type === "returned" ? result.text : "message" in result ? result.message : result.type;
      return { faults: redactor.text(faults) };
    },
    instructions: async () =>
      spec.instructions === null ? "" : redactor.text(await worker.text(key, spec.instructions)),
    extensionTools: async () =>
      (await extensions.of(assignment)).definitions().catch((error) => {
        throw new RoslinError("setup", redactor.text(messageOf(error)));
      }),
    async callExtension(call) {
      const signal = newSignal();
      const result = await (await extensions.of(assignment)).call(call, limits.toolTimeMs);
      if (result.type === "answered")
        return { ...result, parts: await deliverParts(result.parts, { redactor, save, signal }) };
      // A tool's state is not masked: it is never shown, and has to go back to the tool unchanged.
      return result.type === "returned" ? { ...result, text: redactor.text(result.text) } : redactor.deep(result);
    },
  };
}
