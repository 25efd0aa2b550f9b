import { Bus, serveAsNode } from "@roslin/bus";
import { Home, identify, runService } from "@roslin/machine";
import type { WorkerControl } from "@roslin/protocol";
import { Endpoints } from "./endpoints.ts";
import { Worker } from "./worker.ts";
import { Workplace } from "./workplace.ts";

runService<WorkerControl>("worker", ({ signal, log, live, progress }) => {
  const home = Home.from(process.env);
  const endpoints = new Endpoints(process.env, progress);
  return {
    resolve: async ({ model, priced }) => (await endpoints.resolve(model, priced))?.endpoint.profile ?? null,
    prepareEmbeddings: (profile) => endpoints.embedder(profile).then(() => null),

    async serve(settings) {
      const { name, pool, connection } = settings;
      const bus = await Bus.connect(connection, `roslin worker ${name}`);
      const worker = new Worker(new Workplace(bus, settings, endpoints, home, log));
      const node = { role: "worker" as const, name, pool, machine: home.machineId(), process: identify(process.pid) };
      live((await serveAsNode(bus, node, worker, signal)).ended);
      return null;
    },
  };
});
