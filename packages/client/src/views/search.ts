import { headOf, type Redactor, RoslinError, tailOf } from "@roslin/base";
import type { LogLine } from "@roslin/protocol";

const MAX_HITS = 200;
const MAX_TEXT_CHARS = 200;
const CONTEXT_CHARS = 100;

export interface LogHit {
  clone: string;
  /** The place of the entry in its clone's log, from 0. */
  index: number;
  time: number;
  /** The entry's first match, and some of the line around it. */
  before: string;
  match: string;
  after: string;
}

export interface LogSearch {
  /** The newest of the entries that match, newest first. */
  hits: LogHit[];
  /** How many entries match, with those that are left out. */
  total: number;
}

/** Finds plain text, in any case. An entry is masked before it is compared, so no search can confirm a secret. */
export async function searchLog(
  lines: AsyncIterable<LogLine>,
  text: string,
  redactor: Redactor,
  signal: AbortSignal,
): Promise<LogSearch> {
  if (text.trim() === "" || text.length > MAX_TEXT_CHARS)
    throw new RoslinError("bad_input", `Give a text of 1 to ${MAX_TEXT_CHARS} characters to search for.`);
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "iu");
  const counts = new Map<string, number>();
  const hits: LogHit[] = [];
  let total = 0;
  for await (const line of lines) {
    if (signal.aborted) break;
    if (line.type === "words") continue;
    const { clone, time } = line;
    const index = counts.get(clone) ?? 0;
    counts.set(clone, index + 1);
    const found = pattern.exec(redactor.text(textOf(line)));
    if (!found) continue;
    total += 1;
    if (hits.push({ clone, index, time, ...excerptOf(found) }) > MAX_HITS) hits.shift();
  }
  return { hits: hits.reverse(), total };
}

/** All of an entry that a transcript shows. */
function textOf({ type, msg, result, diff }: LogLine): string {
  return [msg, type === "outcome" && result, diff].filter((part) => typeof part === "string").join("\n");
}

function excerptOf({ 0: match, index, input }: RegExpExecArray): Pick<LogHit, "before" | "match" | "after"> {
  const before = input.slice(input.lastIndexOf("\n", index) + 1, index);
  const [after = ""] = input.slice(index + match.length).split("\n", 1);
  return {
    before: before.length > CONTEXT_CHARS ? `…${tailOf(before, CONTEXT_CHARS)}` : before,
    match,
    after: after.length > CONTEXT_CHARS ? `${headOf(after, CONTEXT_CHARS)}…` : after,
  };
}
