import type { Caller, JournalRecord, LogEntry } from "@roslin/protocol";
import type { Pipe } from "@roslin/system";
import type { WorkerLink } from "./link.ts";

/** A clone's end of its pipe. Records wait for its next call, so that those of one step are stored as one message. */
export class WorkerPipe {
  private readonly records: JournalRecord[] = [];

  constructor(private readonly pipe: Pipe<WorkerLink>) {}

  readonly call: Caller<WorkerLink> = (method, request) => {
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
