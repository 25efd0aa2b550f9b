import { Home, runService, tryLock } from "@roslin/system";
import { DAEMON_FOLDER } from "./control-socket.ts";
import { type DaemonControl, runDaemon } from "./daemon.ts";

runService<DaemonControl>("daemon", (service) => ({
  serve({ program }) {
    const home = Home.from(service.env);
    if (!tryLock(home.folder(DAEMON_FOLDER, "lock"))) return false;
    service.outliveStarter();
    return new Promise((resolve, reject) => {
      const running = runDaemon(home, program, service, () => resolve(true));
      running.catch(reject);
      service.live(running);
    });
  },
}));
