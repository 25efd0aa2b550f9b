import { MASK, type Redactor } from "@roslin/base";
import type { ChangeDetails, FileRefusal, FileResult, Miss, Replacement } from "@roslin/protocol";
import { blank } from "./blanks.ts";
import { excerptOf, lineNumbersIn } from "./excerpt.ts";
import { hasPastedNumbers, withoutNumbers } from "./line-numbers.ts";
import { nearestTo } from "./nearest.ts";
import { inserted, merged, moved, type Span, type Splice } from "./spans.ts";
import { edited, hasEdit, isLiteral, matchesOf, withoutReturns } from "./text.ts";

const MAX = { misses: 3, lines: 20 };
/** A new text that is shorter than this may well be in the file by chance. */
const MIN_MADE_CHARS = 12;

export interface Edited {
  text: string;
  /** The splices of each replacement, in the text as that one found it. */
  rounds: Splice[][];
  replaced: number;
}

/**
 * Makes the replacements in order, each in the result of those before it. If any fails, none is made. With `detailed`,
 * the later ones are still tried, so that a model can fix them all at once.
 */
export function applyEdits(
  original: string,
  replacements: Replacement[],
  { detailed = false, redactor }: { detailed?: boolean; redactor: Redactor },
): Edited | FileResult {
  const refused = (why: FileRefusal): FileResult => ({ state: "refused", why });
  const done: Edited = { text: original, rounds: [], replaced: 0 };
  const misses: Miss[] = [];
  for (const [index, replacement] of replacements.entries()) {
    const result = edited(done.text, replacement);
    if (result === "too_large") return refused(result);
    if ("text" in result) {
      if (detailed && isPasted(done.text, replacement)) return refused("numbered");
      if (detailed && cutsSecret(done.text, result.text, replacement, redactor)) return refused("in_secret");
      done.text = result.text;
      done.rounds.push(result.splices);
      done.replaced += result.replaced;
      continue;
    }
    if (result.matches === 0 && replacement.old.includes(MASK)) return refused("masked");
    if (!detailed) return failure(result.matches);
    const miss = { edit: index + 1, matches: result.matches };
    if (misses.push({ ...miss, ...explain(original, replacement, result.matches, redactor) }) === MAX.misses) break;
  }
  return misses[0] ? { ...failure(misses[0].matches), misses } : done;
}

/** What a model is shown of an edit that was made. */
export function detailsOf(done: Edited, replacements: Replacement[], redactor: Redactor): ChangeDetails {
  const spans = done.rounds.reduce<Span[]>(
    (all, splices) => merged([...moved(all, splices), ...inserted(splices)]),
    [],
  );
  if (spans.length === 0) return { isSame: true };
  const changed = excerptOf(blank(done.text, redactor), spans);
  return { changed, ...(replacements.some(({ all }) => all) && { replaced: done.replaced }) };
}

function failure(matches: number): Extract<FileResult, { state: "ambiguous" | "refused" }> {
  return matches > 1 ? { state: "ambiguous", matches } : { state: "refused", why: "no_match" };
}

/** Nothing will be saved, so this speaks of the file as it is, and not as the earlier replacements left it. */
function explain(original: string, replacement: Replacement, matches: number, redactor: Redactor): Partial<Miss> {
  const found = matchesOf(original, replacement);
  if (found.length !== matches) return { hint: "earlier_edit" };
  if (matches > 1) {
    const lineAt = lineNumbersIn(original);
    const lines = [...new Set(found.map(({ from }) => lineAt(from)))];
    return { lines: lines.slice(0, MAX.lines), hasMoreLines: lines.length > MAX.lines };
  }
  const bare = withoutNumbers(replacement.old);
  if (bare !== null && matchesOf(original, { ...replacement, old: bare }).length > 0) return { hint: "numbers" };
  const asCompared = isLiteral(original, replacement) ? String : withoutReturns;
  const nearest = nearestTo(asCompared(blank(original, redactor)), asCompared(replacement.old));
  const isMade = replacement.new.trim().length >= MIN_MADE_CHARS && hasEdit(original, replacement);
  return { ...(nearest && { nearest }), ...(isMade && { hint: "made" }) };
}

function isPasted(text: string, replacement: Replacement): boolean {
  if (withoutNumbers(replacement.new) === null) return false;
  const atLine = lineNumbersIn(text)(matchesOf(text, replacement)[0]?.from ?? 0);
  return hasPastedNumbers(replacement.new, text, atLine);
}

/** A model cannot see that its text also occurs inside a secret. The rest of a changed one would no longer be masked. */
function cutsSecret(before: string, after: string, { old }: Replacement, redactor: Redactor): boolean {
  const isLost = (secret: string) => after.split(secret).length < before.split(secret).length;
  return redactor.foundIn(before).some((secret) => !old.includes(secret) && isLost(secret));
}
