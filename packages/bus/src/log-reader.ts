import type { LogLine } from "@roslin/protocol";
import type { Stream } from "./streams.ts";

export class LogReader {
  private position = 0;

  constructor(
    private readonly stream: Stream,
    private readonly subject: string,
  ) {}

  /** The lines that this reader has not seen yet. With `signal`, it waits for more until that aborts. */
  async *read(signal?: AbortSignal): AsyncGenerator<LogLine> {
    for await (const { data, sequence } of this.stream.read(this.subject, this.position, signal)) {
      this.position = sequence;
      const line = parse(data);
      if (line) yield line;
    }
  }
}

/** The log subjects are public, so anything may have been published to them. */
function parse(data: Uint8Array): LogLine | null {
  try {
    const line = JSON.parse(new TextDecoder().decode(data)) as LogLine;
    return typeof line.msg === "string" && typeof line.clone === "string" && Number.isFinite(line.time) ? line : null;
  } catch {
    return null;
  }
}
