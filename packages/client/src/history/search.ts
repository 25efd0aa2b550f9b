/** The checks that only make a finding surer are cut short once the search has taken as long as this many in a row. */
const USUAL_ROUNDS = 30;
const MAX_REPEATS = 3;
const MAX_LATER_CHECKS = 6;

export type CheckResult = "pass" | "fail" | "skip";

/** A merge, a step or a command. Merges are made of steps, and steps of commands and other merges. */
export interface Suspect<Self> {
  /** The files as it left them. Null if those cannot be checked. */
  tree(): Promise<string | null>;
  /** What it is made of, in order, or null if it cannot be divided. */
  parts(): Promise<Self[] | null>;
  paths(): Promise<string[]>;
}

/** The suspects that lie between two trees. The last of them leaves the tree that fails. */
interface Range<S> {
  /** Null if the check has passed on no tree. */
  passing: string | null;
  suspects: S[];
  failing: string;
}

/** Any suspects before the last could not be checked. */
export type Finding<S> =
  | ({ status: "found" | "ambiguous" } & Range<S>)
  | { status: "passes_at_end" | "skipped_at_end" | "fails_at_base" | "flaky"; failing: string | null };

/** Chooses up to `count` of the suspects to check next, in their order. */
type Strategy = <S>(suspects: S[], count: number) => S[];

const halve: Strategy = (suspects, most) => {
  const count = Math.max(0, Math.min(most, suspects.length));
  const gap = (suspects.length + 1) / (count + 1);
  const places = Array.from({ length: count }, (_, at) => Math.floor((at + 1) * gap) - 1);
  return suspects.filter((_, at) => places.includes(at));
};

/** Work in progress often breaks a check for a few steps, and halving could blame those. */
const walkBack: Strategy = (suspects, count) => suspects.slice(-count);

/** Searches a history for what broke a check. `check` runs that once on each tree, `width` at a time. */
export class Search<S extends Suspect<S>> {
  checks = 0;
  private rounds = 0;
  private readonly known = new Map<string | null, CheckResult>([[null, "skip"]]);
  private readonly checked = new Set<S>();
  private readonly divided = new Set<S>();

  constructor(
    private readonly check: (trees: string[]) => Promise<CheckResult[]>,
    private readonly width: number,
  ) {}

  async run(base: string, merges: S[]): Promise<Finding<S>> {
    const end = (await merges.at(-1)?.tree()) ?? base;
    const [atEnd, atBase] = await this.resultsOf([end, base]);
    if (atEnd === "skip") return { status: "skipped_at_end", failing: null };
    if (atEnd === "pass") return this.unlessFlaky([end], { status: "passes_at_end", failing: null });
    if (atBase === "fail") return this.unlessFlaky([base], { status: "fails_at_base", failing: base });

    const found = await this.find({ passing: atBase === "pass" ? base : null, suspects: merges, failing: end }, halve);
    const { passing, suspects, failing } = found;
    const status = suspects.length === 1 && passing !== null ? "found" : "ambiguous";
    return this.unlessFlaky(passing === null ? [failing] : [passing, failing], { status, ...found });
  }

  /** Merges and commands are halved, and the steps in between are walked. */
  private async find(whole: Range<S>, strategy: Strategy): Promise<Range<S>> {
    const left = await this.narrow(whole, strategy);
    const parts = await this.divide(left);
    const found = parts ? await this.find(parts, strategy === halve ? walkBack : halve) : left;
    if (strategy === walkBack) return found;

    // Halving may have found a break that was repaired.
    const later = whole.suspects.slice(whole.suspects.indexOf(left.suspects.at(-1) as S) + 1);
    const chosen = await this.likelyRepairs(later.slice(0, -1), found);
    const rest = await this.keepAfterPass({ passing: null, suspects: later, failing: whole.failing }, chosen);
    return rest.passing === null ? found : this.find(rest, strategy);
  }

  private async narrow(whole: Range<S>, strategy: Strategy): Promise<Range<S>> {
    const tried = new Set<S>();
    for (let range = whole; ; ) {
      const chosen = strategy(
        range.suspects.slice(0, -1).filter((suspect) => !tried.has(suspect)),
        this.width,
      );
      if (chosen.length === 0) return range;
      for (const suspect of chosen) tried.add(suspect);
      range = await this.keepAfterPass(range, chosen);
    }
  }

  /** Checks `chosen`, and keeps the suspects after the last that passes, up to the first that then fails. */
  private async keepAfterPass({ passing, suspects, failing }: Range<S>, chosen: S[]): Promise<Range<S>> {
    for (const suspect of chosen) this.checked.add(suspect);
    const trees = await Promise.all(chosen.map((suspect) => suspect.tree()));
    const results = await this.resultsOf(trees);
    const passed = results.lastIndexOf("pass");
    const failed = results.indexOf("fail", passed + 1);
    const after = (at: number) => suspects.indexOf(chosen[at] as S) + 1;
    return {
      passing: trees[passed] ?? passing,
      suspects: suspects.slice(after(passed), failed < 0 ? undefined : after(failed)),
      failing: trees[failed] ?? failing,
    };
  }

  /** Null if no suspect has parts. If the last one's parts do not add up to the tree that fails, it stays after them. */
  private async divide(range: Range<S>): Promise<Range<S> | null> {
    const all = await Promise.all(range.suspects.map((each) => (this.divided.has(each) ? null : each.parts())));
    if (!all.some(Boolean)) return null;
    for (const suspect of range.suspects) this.divided.add(suspect);
    const suspects = range.suspects.flatMap((suspect, at) => all[at] ?? [suspect]);
    const isWhole = (await suspects.at(-1)?.tree()) === range.failing;
    return { ...range, suspects: isWhole ? suspects : [...suspects, ...range.suspects.slice(-1)] };
  }

  /** The next suspect that changes the culprit's files, and others at even distances. */
  private async likelyRepairs(later: S[], { suspects }: Range<S>): Promise<S[]> {
    const open = later.filter((suspect) => !this.checked.has(suspect));
    // Two checks are kept for the repeats.
    const count = Math.min(MAX_LATER_CHECKS, this.spareChecks - 2);
    if (count <= 0 || open.length <= count) return halve(open, count);
    const first = await firstToChange(open, (await suspects.at(-1)?.paths()) ?? []);
    const spread = halve(open, first ? count - 1 : count);
    return open.filter((suspect) => suspect === first || spread.includes(suspect));
  }

  /** Runs the check again on the trees that a finding rests on. */
  private async unlessFlaky(trees: string[], finding: Finding<S>): Promise<Finding<S>> {
    const repeats = Math.min(MAX_REPEATS, Math.max(1, Math.floor(this.spareChecks / trees.length)));
    const again = trees.flatMap((tree) => Array<string>(repeats).fill(tree));
    const results = await this.runOn(again);
    const flaky = again.find((tree, at) => results[at] !== this.known.get(tree));
    return flaky === undefined ? finding : { status: "flaky", failing: flaky };
  }

  private get spareChecks(): number {
    return (USUAL_ROUNDS - this.rounds) * this.width;
  }

  private async resultsOf(trees: (string | null)[]): Promise<CheckResult[]> {
    const unknown = [...new Set(trees)].flatMap((tree) => (tree === null || this.known.has(tree) ? [] : tree));
    for (const [at, result] of (await this.runOn(unknown)).entries()) this.known.set(unknown[at] ?? null, result);
    return trees.map((tree) => this.known.get(tree) ?? "skip");
  }

  private async runOn(trees: string[]): Promise<CheckResult[]> {
    this.checks += trees.length;
    this.rounds += Math.ceil(trees.length / this.width);
    return trees.length === 0 ? [] : this.check(trees);
  }
}

async function firstToChange<S extends Suspect<S>>(suspects: S[], paths: string[]): Promise<S | null> {
  const wanted = new Set(paths);
  for (const suspect of suspects) if ((await suspect.paths()).some((path) => wanted.has(path))) return suspect;
  return null;
}
