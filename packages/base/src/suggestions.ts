import { distance } from "fastest-levenshtein";

/** The candidate that `typed` is most likely a typo for, if any is close. */
export function nearest(typed: string, candidates: Iterable<string>): string | undefined {
  const word = typed.toLowerCase().slice(0, 200);
  const bare = word.replace(/^(max|min|num)[-_]?/, "");
  let best: string | undefined;
  let bestDistance = Math.max(1, Math.floor(word.length / 3)) + 1;
  for (const candidate of candidates) {
    const other = candidate.toLowerCase();
    const swapped = [...other].sort().join("") === [...word].sort().join("");
    const apart = Math.min(distance(word, other), distance(bare, other), swapped ? 1 : Infinity);
    if (apart < bestDistance) [best, bestDistance] = [candidate, apart];
  }
  return best;
}

/** "a, b, c", cut short when there are many. */
export function listNames(names: Iterable<string>, most = 20): string {
  const all = [...names];
  return all.length > most ? `${all.slice(0, most).join(", ")}, … (${all.length} in all)` : all.join(", ");
}

/** A sentence that points from a wrong name to the right ones. */
export function suggest(typed: string, candidates: readonly string[]): string {
  const close = nearest(typed, candidates);
  return close === undefined ? `Choose from: ${listNames(candidates, 30)}.` : `Did you mean "${close}"?`;
}
