import { hasCode } from "@roslin/base";
import { openPipe } from "@roslin/system";
import { warmUp } from "../tools/index.ts";
import { blockingChannel } from "./channel.ts";
import { type CloneLink, MOVE_ON, type WorkerLink } from "./link.ts";
import { Mailbox } from "./mailbox.ts";
import { runClone } from "./run.ts";
import { WorkerPipe } from "./worker-pipe.ts";

// A clone never tidies up: it does nothing that its journal lacks, so any end is as good as an orderly one.
const channel = blockingChannel(() => process.exit(1));
const eviction = { aborted: false };

const pipe = openPipe<WorkerLink, CloneLink>(channel, {
  begin(greeting) {
    process.title = `roslin clone ${greeting.assignment.swarm}/${greeting.assignment.clone}`;
    runClone(worker, greeting, mailbox, eviction).then(
      (departure) => process.exit(departure ? 0 : MOVE_ON),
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
warmUp();
