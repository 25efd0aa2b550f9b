/** Further repeats of a check are left out once it has run this often. */
const USUAL_CHECKS = 30;
const MAX_REPEATS = 3;

export type CheckResult = "pass" | "fail" | "skip";

/** A merge, a step or a command. Merges are made of steps, and steps of commands and other merges. */
export interface Suspect<Self> {
  /** The files as it left them. Null if those cannot be checked. */
  tree(): Promise<string | null>;
  /** What it is made of, in order, or null if it cannot be divided. The last leaves the same files as it does. */
  parts(): Promise<Self[] | null>;
  paths(): Promise<string[]>;
}

/** `suspects` ends with the first that is known to fail. Any before it could not be checked. */
export type Finding<S> =
  | { status: "found" | "ambiguous"; suspects: S[]; failing: string }
  | { status: "passes_at_end" | "skipped_at_end" | "fails_at_base" | "flaky"; failing: string | null };

/** Chooses up to `count` of the suspects to check next, in their order. */
type Strategy = <S>(suspects: S[], count: number) => S[];

const halve: Strategy = (suspects, most) => {
  const count = Math.min(most, suspects.length);
  const places = Array.from(
    { length: count },
    (_, at) => Math.floor(((at + 1) * (suspects.length + 1)) / (count + 1)) - 1,
  );
  return suspects.filter((_, at) => places.includes(at));
};

/** Work in progress often breaks a check for a few steps, and halving could blame those. */
const walkBack: Strategy = (suspects, count) => suspects.slice(-count);

/** Searches a history for what broke a check. `check` runs that once on each tree, and is given about `width` at a time. */
export class Search<S extends Suspect<S>> {
  checks = 0;
  private readonly known = new Map<string | null, CheckResult>([[null, "skip"]]);
  /** The trees on either side of the suspects that are left. */
  private passing: string | null = null;
  private failing = "";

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

    [this.passing, this.failing] = [atBase === "pass" ? base : null, end];
    const suspects = await this.find(merges, halve);
    const { passing, failing } = this;
    const status = suspects.length === 1 && passing !== null ? "found" : "ambiguous";
    return this.unlessFlaky(passing === null ? [failing] : [passing, failing], { status, suspects, failing });
  }

  /** The last of `all` fails. Merges and commands are halved, and the steps in between are walked. */
  private async find(all: S[], strategy: Strategy): Promise<S[]> {
    const { failing } = this;
    const left = await this.narrow(all, strategy);
    const smaller = await divide(left);
    const found = smaller ? await this.find(smaller, strategy === halve ? walkBack : halve) : left;

    // Halving may have found a break that was repaired. That is likeliest in the next change of the same files.
    const later = strategy === halve ? all.slice(all.findLastIndex((each) => left.includes(each)) + 1, -1) : [];
    const repair = await firstToChange(later, (await found.at(-1)?.paths()) ?? []);
    const tree = (await repair?.tree()) ?? null;
    if (!repair || (await this.resultsOf([tree]))[0] !== "pass") return found;
    [this.passing, this.failing] = [tree, failing];
    return this.find(all.slice(all.indexOf(repair) + 1), strategy);
  }

  /** The suspects after the last that passes, up to the first that then fails. */
  private async narrow(all: S[], strategy: Strategy): Promise<S[]> {
    const checked = new Set(all.slice(-1));
    for (let left = all; ; ) {
      const chosen = strategy(
        left.filter((suspect) => !checked.has(suspect)),
        this.width,
      );
      if (chosen.length === 0) return left;
      for (const suspect of chosen) checked.add(suspect);
      const trees = await Promise.all(chosen.map((suspect) => suspect.tree()));
      const results = await this.resultsOf(trees);
      const passed = results.lastIndexOf("pass");
      const failed = results.indexOf("fail", passed + 1);
      this.passing = trees[passed] ?? this.passing;
      this.failing = trees[failed] ?? this.failing;
      const placeOf = (at: number) => left.indexOf(chosen[at] as S);
      left = left.slice(placeOf(passed) + 1, failed < 0 ? undefined : placeOf(failed) + 1);
    }
  }

  /** Runs the check again on the trees that a finding rests on. */
  private async unlessFlaky(trees: string[], finding: Finding<S>): Promise<Finding<S>> {
    const repeats = Math.min(MAX_REPEATS, Math.max(1, Math.floor((USUAL_CHECKS - this.checks) / trees.length)));
    const again = trees.flatMap((tree) => Array<string>(repeats).fill(tree));
    const results = await this.runOn(again);
    const flaky = again.find((tree, at) => results[at] !== this.known.get(tree));
    return flaky === undefined ? finding : { status: "flaky", failing: flaky };
  }

  private async resultsOf(trees: (string | null)[]): Promise<CheckResult[]> {
    const unknown = [...new Set(trees)].flatMap((tree) => (tree === null || this.known.has(tree) ? [] : tree));
    for (const [at, result] of (await this.runOn(unknown)).entries()) this.known.set(unknown[at] ?? null, result);
    return trees.map((tree) => this.known.get(tree) ?? "skip");
  }

  private async runOn(trees: string[]): Promise<CheckResult[]> {
    this.checks += trees.length;
    return trees.length === 0 ? [] : this.check(trees);
  }
}

/** Null if none of them has parts. The last is known to fail, so it is never left out. */
async function divide<S extends Suspect<S>>(suspects: S[]): Promise<S[] | null> {
  const parts = await Promise.all(suspects.map((suspect) => suspect.parts()));
  if (parts.at(-1)?.length === 0) parts[parts.length - 1] = null;
  return parts.some(Boolean) ? suspects.flatMap((suspect, at) => parts[at] ?? [suspect]) : null;
}

async function firstToChange<S extends Suspect<S>>(suspects: S[], paths: string[]): Promise<S | null> {
  const wanted = new Set(paths);
  for (const suspect of suspects) if ((await suspect.paths()).some((path) => wanted.has(path))) return suspect;
  return null;
}
