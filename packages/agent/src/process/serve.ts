import { hasCode } from "@roslin/base";
import { openPipe } from "@roslin/system";
import type { Driver } from "../clone.ts";
import type { CloneToWorker, WorkerToClone } from "./calls.ts";
import { blockingChannel } from "./channel.ts";
import { Mailbox } from "./mailbox.ts";
import { runClone } from "./run.ts";
import { WorkerPipe } from "./worker-pipe.ts";

/** Serves one incarnation over the standard streams. */
export function serveClone(driver: Driver): void {
  // A clone needs no clean-up. Everything that it does is in its journal, so it can exit at any point.
  const channel = blockingChannel(() => process.exit(1));
  const eviction = { aborted: false };

  const pipe = openPipe<CloneToWorker, WorkerToClone>(channel, {
    start(message) {
      process.title = `roslin clone ${message.assignment.swarm}/${message.assignment.clone}`;
      runClone(driver, worker, message, mailbox, eviction).then(
        (code) => process.exit(code),
        (error) => {
          console.error(hasCode(error, "fenced") ? error.message : error);
          process.exit(1);
        },
      );
      return null;
    },
    mail(letters) {
      mailbox.add(letters);
      return null;
    },
    evict() {
      eviction.aborted = true;
      return null;
    },
  });
  const worker: WorkerPipe = new WorkerPipe(pipe);
  const mailbox: Mailbox = new Mailbox(worker.call);
}
