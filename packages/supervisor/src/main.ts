import { Bus } from "@roslin/bus";
import type { SupervisorControl } from "@roslin/protocol";
import { describeSelf, Home, runService } from "@roslin/system";
import type { Outbox } from "./notifications/outbox.ts";
import { supervise } from "./supervise.ts";

runService<SupervisorControl>("supervisor", ({ signal, log, live, progress, env }) => {
  let outbox: Outbox | undefined;
  return {
    async serve({ connection, name, sole }) {
      const bus = await Bus.connect(connection, `roslin supervisor ${name}`);
      const self = { role: "supervisor" as const, name, ...describeSelf(env) };
      return new Promise((resolve, reject) => {
        const onStandby = () => {
          if (sole) return;
          progress("It stands by.");
          resolve(null);
        };
        const onActive = (own: Outbox) => {
          outbox = own;
          if (!sole) progress("It is the active supervisor.");
          resolve(null);
        };
        const work = supervise({ bus, log, self, isSole: sole, home: Home.from(env), onStandby, onActive }, signal);
        work.catch(reject);
        live(work);
      });
    },

    notifying: () => outbox?.progress ?? null,
  };
});
