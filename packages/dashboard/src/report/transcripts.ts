import { clipMiddle, Emulator, type LogLine, type RecordedFrame, type ScreenLine } from "@roslin/client";

/** A report has to open in a browser, and fit in an email. */
const MAX = { clones: 300, chars: 4_000_000, lineChars: 4000, rawChars: 32_000, paintedRows: 200 };
/** What an entry costs beyond its text. */
const MARKUP_CHARS = 120;
const DIFF_ROW_CHARS = 25;

/** The start and the end of a clone's log, with how many lines lie between them. */
export class Transcript {
  readonly head: LogLine[] = [];
  readonly tail: LogLine[] = [];
  readonly painted = new Map<unknown, ScreenLine[]>();
  omitted = 0;
  private headChars = 0;
  private tailChars = 0;

  constructor(private readonly chars: number) {}

  add(whole: LogLine): void {
    const diff = typeof whole.diff === "string" ? shortenDiff(whole.diff) : undefined;
    const line = { ...whole, msg: clipMiddle(whole.msg, MAX.lineChars), diff };
    if (this.headChars < this.chars / 3) {
      this.head.push(line);
      this.headChars += sizeOf(line);
      return;
    }
    this.tail.push(line);
    this.tailChars += sizeOf(line);
    for (; this.tailChars > (this.chars * 2) / 3 && this.tail.length > 1; this.omitted++)
      this.tailChars -= sizeOf(this.tail.shift());
  }
}

/** An empty transcript for each clone that is to have one. If there are too many, failures come first. */
export function chooseTranscripts(clones: { name: string; status: string }[]): Map<string, Transcript> {
  const chosen = clones
    .toSorted((a, b) => Number(a.status === "succeeded") - Number(b.status === "succeeded"))
    .slice(0, MAX.clones);
  return new Map(chosen.map(({ name }) => [name, new Transcript(MAX.chars / chosen.length)]));
}

/** Restores the colours of outputs from their recordings, if they had any and were recorded whole. */
export async function paint(frames: AsyncIterable<RecordedFrame>, transcripts: Map<string, Transcript>): Promise<void> {
  const outputs = new Map<string, { line: LogLine; raw: string }>();
  for (const [clone, { head, tail }] of transcripts) {
    for (const line of [...head, ...tail])
      if (isPaintable(line)) outputs.set(`${clone} ${line.terminal}`, { line, raw: "" });
  }
  for await (const { clone, terminal, text } of frames) {
    const output = outputs.get(`${clone} ${terminal}`);
    if (output && output.raw.length <= MAX.rawChars) output.raw += text;
  }
  let left = MAX.chars / 4;
  for (const { line, raw } of outputs.values()) {
    if (
      !/\p{Cc}\[[\d;:]+m/u.test(raw) ||
      raw.length > Math.min(MAX.rawChars, left) ||
      raw.split("\n").length > MAX.paintedRows
    )
      continue;
    if (raw.includes("were not recorded]")) continue;
    left -= raw.length;
    transcripts.get(line.clone)?.painted.set(line.terminal, await Emulator.paint(raw, 2 * MAX.paintedRows));
  }
}

/** The log's text is masked after it is laid out, which catches what masking the recording can miss. */
function isPaintable({ state, terminal, msg }: LogLine): boolean {
  return state === "exited" && typeof terminal === "number" && !msg.includes("[redacted]");
}

/** Cuts between lines, since the rest of a line could begin with another line's sign. */
function shortenDiff(diff: string): string {
  if (diff.length <= MAX.lineChars) return diff;
  return `${diff.slice(0, diff.lastIndexOf("\n", MAX.lineChars) + 1)}… the rest is in the log`;
}

function sizeOf(line: LogLine | undefined): number {
  const diff = typeof line?.diff === "string" ? line.diff : "";
  return (line?.msg.length ?? 0) + MARKUP_CHARS + diff.length + (diff.split("\n").length - 1) * DIFF_ROW_CHARS;
}
