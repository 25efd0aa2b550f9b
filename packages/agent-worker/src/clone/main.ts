import { openPipe } from "@roslin/machine";
import { hasCode } from "@roslin/protocol";
import { type CloneLink, MOVE_ON, type WorkerLink } from "./link.ts";
import { runClone } from "./run.ts";

// A clone never tidies up: its journal is complete at every moment, so any end is as good as an orderly one.
process.on("disconnect", () => process.exit(1));

const eviction = new AbortController();
const worker = openPipe<WorkerLink, CloneLink>(process, {
  evict() {
    eviction.abort();
    return null;
  },
});

runClone(worker, eviction.signal).then(
  (departure) => process.exit(departure ? 0 : MOVE_ON),
  (error) => {
    console.error(hasCode(error, "fenced") ? error.message : error);
    process.exit(1);
  },
);
