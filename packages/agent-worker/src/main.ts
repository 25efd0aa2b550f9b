import { Bus, type Membership, serveAsNode } from "@roslin/bus";
import { modelsOffered } from "@roslin/models";
import { type NotifierCalls, subjects, type WorkerControl } from "@roslin/protocol";
import { describeSelf, Home, runService, slotsThatFit } from "@roslin/system";
import { WorkerContext } from "./context.ts";
import { Endpoints } from "./endpoints.ts";
import { notifierCalls } from "./notifier.ts";
import { Spares } from "./spares.ts";
import { skipOptimisingHttpParser } from "./wasm-flags.ts";
import { Worker } from "./worker.ts";

runService<WorkerControl>("worker", ({ signal, log, live, progress, env }) => {
  skipOptimisingHttpParser();
  const endpoints = new Endpoints(env, progress);
  const home = Home.from(env);
  const spares = new Spares();
  let membership: Membership | undefined;
  return {
    async resolve({ model: profile, priced }) {
      const model = await endpoints.resolve(profile, priced);
      // The server is asked while the swarm starts. Ollama would load the model, which may only be a fallback.
      if (model?.endpoint.profile.provider !== "ollama") void model?.ready();
      return model && { profile: model.endpoint.profile, isPaid: model.isPaid };
    },
    checkAgent: async (request) => (await import("./agent/check.ts")).checkAgent(endpoints, request),
    prepareEmbeddings: (profile) => endpoints.embedder(profile).then(() => null),

    async serve(settings) {
      const { name, connection, ...policy } = settings;
      endpoints.sharesKeys = policy.accepts.includes("variables");
      const bus = await Bus.connect(connection, `roslin worker ${name}`);
      const holdsLease = async () => (await membership?.confirm()) ?? false;
      const worker = new Worker(new WorkerContext(name, bus, endpoints, home, log, holdsLease), policy, spares);
      spares.setSlots(policy.slots);
      const models = policy.pool ? await modelsOffered(env) : [];
      const node = {
        role: "worker" as const,
        name,
        ...policy,
        slots: slotsThatFit(policy.slots),
        ...describeSelf(env),
        models,
        sandboxes: [],
        draining: false,
      };
      const { redactor } = endpoints;
      if (policy.pool) bus.serve<NotifierCalls>(subjects.notifier(name), notifierCalls(node, { home, env, redactor }));
      membership = await serveAsNode(bus, node, worker, signal);
      live(membership.ended);
      return null;
    },

    drain: () => membership?.drain() ?? null,
  };
});
