import { Bus } from "@roslin/bus";
import type { SupervisorControl } from "@roslin/protocol";
import { describeSelf, runService } from "@roslin/system";
import { supervise } from "./supervise.ts";

runService<SupervisorControl>("supervisor", ({ signal, log, live, progress }) => ({
  async serve({ connection, name, sole }) {
    const bus = await Bus.connect(connection, `roslin supervisor ${name}`);
    const self = { role: "supervisor" as const, name, ...describeSelf(process.env) };
    return new Promise((resolve, reject) => {
      const onState = (state: "standby" | "active") => {
        if (!sole) progress(state === "active" ? "It is the active supervisor." : "It stands by.");
        if (!sole || state === "active") resolve(null);
      };
      const work = supervise({ bus, log, self, isSole: sole, onState }, signal);
      work.catch(reject);
      live(work);
    });
  },
}));
