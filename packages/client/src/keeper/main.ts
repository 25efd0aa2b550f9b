import { Home, runService, tryLock } from "@roslin/system";
import { type KeeperControl, keep } from "./keep.ts";

runService<KeeperControl>("keeper", ({ signal, log, live, outliveStarter }) => ({
  keep(settings) {
    const home = Home.from(process.env);
    if (!tryLock(home.folder("keeper", "lock"))) return false;
    outliveStarter();
    return new Promise((resolve, reject) => {
      const kept = keep(home, settings, process.env, log, () => resolve(true), signal);
      kept.catch(reject);
      live(kept);
    });
  },
}));
