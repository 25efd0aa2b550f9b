import { Bus } from "@roslin/bus";
import { Home, runService } from "@roslin/machine";
import type { SupervisorControl } from "@roslin/protocol";
import { supervise } from "./supervise.ts";

runService<SupervisorControl>("supervisor", ({ signal, log, live }) => ({
  async serve({ connection, sole }) {
    const bus = await Bus.connect(connection, "roslin supervisor");
    const soleOn = sole ? Home.from(process.env).machineId() : null;
    return new Promise((resolve) => live(supervise({ bus, log, soleOn, onActive: () => resolve(null) }, signal)));
  },
}));
