import { type LogLine, migrate, type RecordedFrame, storageCodec } from "@roslin/protocol";
import type { Stream } from "./streams.ts";

/** Reads logs or recordings. No work depends on them, so a message that cannot be read is skipped. */
export class Feed<T> {
  private position = 0;

  constructor(
    private readonly stream: Stream,
    private readonly subject: string,
    private readonly parse: (data: Uint8Array) => T | null,
  ) {}

  /** What this reader has not seen yet. With `signal`, it waits for more until that aborts. */
  async *read(signal?: AbortSignal): AsyncGenerator<T> {
    for await (const { data, sequence } of this.stream.read(this.subject, this.position, signal)) {
      this.position = sequence;
      const item = this.tryParse(data);
      if (item) yield item;
    }
  }

  private tryParse(data: Uint8Array): T | null {
    try {
      return this.parse(data);
    } catch {
      return null;
    }
  }
}

export type LogReader = Feed<LogLine>;

/** The log subjects are public, so anything may have been published to them. */
export function parseLine(data: Uint8Array): LogLine | null {
  const line = JSON.parse(Buffer.from(data).toString()) as LogLine;
  const isValid = [line.msg, line.clone, line.type].every((field) => typeof field === "string");
  return isValid && [line.time, line.level].every(Number.isFinite) && Number.isFinite(new Date(line.time).getTime())
    ? line
    : null;
}

export function parseFrame(data: Uint8Array): RecordedFrame {
  const { v, body } = storageCodec.decode(data);
  return migrate("terminal", body, v);
}
