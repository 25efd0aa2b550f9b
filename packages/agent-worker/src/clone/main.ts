import { openPipe } from "@roslin/machine";
import { hasCode } from "@roslin/protocol";
import type { WorkerLink } from "./link.ts";
import { runClone } from "./run.ts";

// A clone never tidies up: its journal is complete at every moment, so any end is as good as an orderly one.
process.on("disconnect", () => process.exit(1));

runClone(openPipe<WorkerLink, object>(process, {})).then(
  () => process.exit(0),
  (error) => {
    console.error(hasCode(error, "fenced") ? error.message : error);
    process.exit(1);
  },
);
