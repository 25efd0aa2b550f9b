import { type AssistantMessage, callsOf } from "@roslin/protocol";

/** The longest cycle of turns that is looked for. */
const LONGEST_CYCLE = 4;
const MESSAGING_TOOLS = ["send", "ask", "wait", "finish"];

/** How many times `limits.repeats` each kind of loop may go on. A less certain kind gets longer. */
const TOLERANCE = { same: 1, chatter: 2, alike: 4 };

/** In a `same` loop calls and results repeat, in an `alike` loop only calls do, and `chatter` is mail with no work. */
export interface Loop {
  kind: keyof typeof TOLERANCE;
  times: number;
  /** How near the loop is to its limit, which is 1. */
  severity: number;
}

/** Hashes of a turn's calls and of their results. */
interface Turn {
  calls: number;
  results: number;
}

/** Counts what a clone repeats. It is part of the journal's fold, so neither a restart nor a compaction resets it. */
export class LoopDetector {
  /** The kinds of loop that the model has been warned of, and has not left since. */
  readonly warned = new Set<string>();
  private turns: Turn[] = [];
  private open: Turn | null = null;
  /** For each length of cycle, how many turns in a row have matched the one that much earlier. */
  private runs = { same: [] as number[], alike: [] as number[] };
  private readonly sent = new Map<string, number>();

  static fromPlain({ warned, sent, ...rest }: ReturnType<LoopDetector["toPlain"]>): LoopDetector {
    return Object.assign(new LoopDetector(), rest, { warned: new Set(warned), sent: new Map(sent) });
  }

  toPlain() {
    const { warned, turns, open, runs, sent } = this;
    return { warned: [...warned], turns, open, runs, sent: [...sent] };
  }

  replied(message: AssistantMessage): void {
    const calls = callsOf(message);
    this.open = { calls: calls.reduce((sum, call) => hash(call.name + call.arguments, sum), 0), results: 0 };
    if (calls.every(({ name }) => MESSAGING_TOOLS.includes(name))) return;
    this.sent.clear();
    this.warned.delete("chatter");
  }

  answered(text: string): void {
    if (this.open) this.open.results = hash(text, this.open.results);
  }

  messaged(to: string): void {
    this.sent.set(to, (this.sent.get(to) ?? 0) + 1);
  }

  /** Looking again after a real wait is polling, not repeating. */
  waited(): void {
    this.open = null;
    this.turns = [];
    this.runs = { same: [], alike: [] };
    this.warned.delete("same");
    this.warned.delete("alike");
  }

  closeTurn(): void {
    const { open, turns, runs } = this;
    if (!open) return;
    const extend = (run: number[], matches: (earlier: Turn) => boolean) =>
      turns.map((earlier, at) => (matches(earlier) ? (run[at] ?? 0) + 1 : 0));
    runs.alike = extend(runs.alike, ({ calls }) => calls === open.calls);
    runs.same = extend(runs.same, ({ calls, results }) => calls === open.calls && results === open.results);
    this.turns = [open, ...turns].slice(0, LONGEST_CYCLE);
    this.open = null;
    for (const kind of ["same", "alike"] as const) if (repeatsIn(runs[kind]) === 1) this.warned.delete(kind);
  }

  /** The loop that is nearest to its limit. */
  worst(limit: number): Loop {
    const loop = (kind: Loop["kind"], times: number) => ({ kind, times, severity: times / (limit * TOLERANCE[kind]) });
    return [
      loop("same", repeatsIn(this.runs.same)),
      loop("alike", repeatsIn(this.runs.alike)),
      loop("chatter", Math.max(0, ...this.sent.values())),
    ].reduce((worst, other) => (other.severity > worst.severity ? other : worst));
  }
}

function repeatsIn(runs: number[]): number {
  return 1 + Math.max(0, ...runs.map((run, at) => Math.floor(run / (at + 1))));
}

/** FNV-1a, going on from `sum`. */
function hash(text: string, sum: number): number {
  let value = sum ^ 0x811c9dc5;
  for (let at = 0; at < text.length; at++) value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  return value;
}
