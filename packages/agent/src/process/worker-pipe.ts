import type { Caller, JournalRecord, LogEntry } from "@roslin/protocol";
import type { Pipe } from "@roslin/system";
import type { CloneToWorker } from "./calls.ts";

/** A clone's end of its pipe. Records are held until the next call, so a step's records are stored as one message. */
export class WorkerPipe {
  private readonly records: JournalRecord[] = [];

  constructor(private readonly pipe: Pipe<CloneToWorker>) {}

  readonly call: Caller<CloneToWorker> = (method, request) => {
    this.sendRecords();
    return this.pipe.call(method, request);
  };

  append(record: JournalRecord): void {
    this.records.push(record);
  }

  log(entry: LogEntry): void {
    this.sendRecords();
    this.pipe.notify("log", entry);
  }

  private sendRecords(): void {
    if (this.records.length > 0) this.pipe.notify("append", this.records.splice(0));
  }
}
