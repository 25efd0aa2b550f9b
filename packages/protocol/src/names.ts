import { distance } from "fastest-levenshtein";

export const LEAD = "lead";
const MAX_NAME_LENGTH = 64;
export const NAME_RULE = `up to ${MAX_NAME_LENGTH} letters, digits, "-" and "_", starting with a letter or digit`;

/** A name is safe as it stands in a subject, a path, a header and a shell command. */
export function isName(text: string): boolean {
  return text.length <= MAX_NAME_LENGTH && /^[A-Za-z0-9][\w-]*$/.test(text);
}

/** The nearest thing to `text` that is a name, with room left for a suffix. */
export function toName(text: string, fallback: string): string {
  const name = text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[^\w-]+/g, "-")
    .replace(/^[-_]+/, "")
    .slice(0, MAX_NAME_LENGTH - 16)
    .replace(/-+$/, "");
  return name || fallback;
}

/** The candidate that `typed` is most likely a slip for, if any is close. */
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
