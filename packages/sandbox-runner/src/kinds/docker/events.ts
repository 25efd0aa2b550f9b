import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import { oneLine, type Redactor, setAwakeTimeout } from "@roslin/base";
import type { Progress } from "@roslin/system";

const STALL_MS = 600_000;
const PROGRESS_EVERY_MS = 2000;
/** A failed build reports only its command's exit code. The reason is in the last lines that the command printed. */
const LAST_LINES = 3;
const BUILDER_NOTE = /^(--->|Removing intermediate container)/;

/** One line of what an engine reports of a pull or a build. */
interface ImageEvent {
  stream?: string;
  status?: string;
  /** The layer that `status` is about. */
  id?: string;
  progressDetail?: { current?: number; total?: number };
  errorDetail?: { message?: string };
  /** Podman sends some errors only in this older field. */
  error?: string;
}

export class ImageError extends Error {
  /** `reason` is the engine's own, apart from what a build's commands printed. */
  constructor(
    readonly reason: string,
    printed: string[],
  ) {
    super(printed.length > 0 ? `${reason}. It printed: ${printed.join(" ")}` : reason);
  }
}

/** Reports progress until a pull or a build ends. One that fails has answered 200 too, and throws here. */
export async function follow(events: NodeJS.ReadableStream, redactor: Redactor, progress: Progress): Promise<void> {
  const stalled = new AbortController();
  const timer = setAwakeTimeout(() => stalled.abort(), STALL_MS);
  const download = new Download();
  const clean = (text: string, chars: number) => oneLine(redactor.text(stripVTControlCharacters(text)), chars);
  let printed: string[] = [];
  let shownAtMs = -Infinity;
  try {
    for await (const line of createInterface({ input: events, signal: stalled.signal })) {
      timer.refresh();
      const event = JSON.parse(line.trim() || "{}") as ImageEvent;
      if (event.errorDetail || event.error) {
        throw new ImageError(
          clean(event.errorDetail?.message || event.error || "the engine gave no reason", 400),
          printed,
        );
      }
      const output = (event.stream ?? "").split("\n").map((each) => clean(each, 160));
      printed = [...printed, ...output.filter((each) => each && !BUILDER_NOTE.test(each))].slice(-LAST_LINES);
      const text = download.note(event) ?? clean(event.stream ?? event.status ?? "", 80);
      if (!text || performance.now() - shownAtMs < PROGRESS_EVERY_MS) continue;
      shownAtMs = performance.now();
      progress(text);
    }
    if (stalled.signal.aborted) throw new Error("the engine stopped making progress");
  } finally {
    timer.clear();
  }
}

/** Adds up the layers of an image. The total grows, since the engine tells a layer's size only once it is begun. */
class Download {
  private readonly layers = new Map<string, { current: number; total: number }>();

  /** Words for the whole download, if the event is about a part of it. */
  note({ id = "", status, progressDetail }: ImageEvent): string | null {
    const { current = 0, total = 0 } = progressDetail ?? {};
    const layer = this.layers.get(id);
    if (status === "Download complete" && layer) layer.current = layer.total;
    else if (status === "Downloading") this.layers.set(id, { current, total: Math.max(current, total) });
    else return null;
    const megabytes = (part: "current" | "total") =>
      Math.ceil([...this.layers.values()].reduce((sum, each) => sum + each[part], 0) / 1e6);
    return `${megabytes("current")} of ${megabytes("total")} MB`;
  }
}
