import { Bus, type Membership, serveAsNode } from "@roslin/bus";
import { modelsOffered } from "@roslin/models";
import type { WorkerControl } from "@roslin/protocol";
import { describeSelf, Home, runService } from "@roslin/system";
import { Endpoints } from "./endpoints.ts";
import { Spares } from "./life/spares.ts";
import { Worker } from "./worker.ts";
import { Workplace } from "./workplace.ts";

runService<WorkerControl>("worker", ({ signal, log, live, progress, env }) => {
  const endpoints = new Endpoints(env, progress);
  const spares = new Spares();
  let membership: Membership | undefined;
  return {
    resolve: async ({ model, priced }) => (await endpoints.resolve(model, priced))?.endpoint.profile ?? null,
    prepareEmbeddings: (profile) => endpoints.embedder(profile).then(() => null),

    async serve(settings) {
      const { name, connection, ...terms } = settings;
      endpoints.lendsKeys = terms.accepts.includes("variables");
      const bus = await Bus.connect(connection, `roslin worker ${name}`);
      const worker = new Worker(new Workplace(bus, settings, endpoints, Home.from(env), log), spares);
      spares.keep(terms.slots);
      const models = terms.pool ? await modelsOffered(env) : [];
      const node = {
        role: "worker" as const,
        name,
        ...terms,
        ...describeSelf(env),
        models,
        sandboxes: [],
        draining: false,
      };
      membership = await serveAsNode(bus, node, worker, signal);
      live(membership.ended);
      return null;
    },

    drain: () => membership?.drain() ?? null,
  };
});
