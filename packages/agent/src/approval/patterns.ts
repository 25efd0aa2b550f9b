import { EVERYTHING } from "@roslin/protocol";
import { simpleCommands } from "./shell-words.ts";

const KEYWORDS = new Set("! { } if then else elif while until do coproc function".split(" "));
/** Programs that run a command which is given to them as arguments, or as one. */
const WRAPPERS = new Set(
  `sudo doas su env nice nohup setsid stdbuf time timeout watch xargs find parallel flock chroot strace command builtin
   exec eval trap alias sh bash dash zsh ksh busybox ssh npx`.split(/\s+/),
);
const ASSIGNMENT = /^[A-Za-z_]\w*\+?=/;
const REDIRECTION = /^[<>&|]+$/;
const MAX_WRAPPED_WORDS = 500;
const MAX_WRAPPERS = 4;

/**
 * Whether any command in `text` matches one of the patterns. In doubt it says yes: a needless question costs little.
 * It cannot see what a script or an interpreter will do, so it is a guard against mistakes and no boundary.
 */
export function needsConsent(patterns: readonly string[], text: string, depth = 0): boolean {
  if (patterns.length === 0) return false;
  const commands = patterns.includes(EVERYTHING) || depth > MAX_WRAPPERS ? null : simpleCommands(text);
  if (!commands) return true;
  const spansCommands = (pattern: string) => /[|;&]/.test(pattern) && fits(`*${tight(pattern)}*`, tight(text));
  return patterns.some(spansCommands) || commands.some((words) => commandMatches(patterns, words, depth));
}

function commandMatches(patterns: readonly string[], all: string[], depth: number): boolean {
  const isPrefix = (word: string, at: number) =>
    KEYWORDS.has(word) ||
    all[at - 1] === "function" ||
    ASSIGNMENT.test(word) ||
    REDIRECTION.test(word) ||
    REDIRECTION.test(all[at - 1] ?? "");
  const start = all.findIndex((word, at) => !isPrefix(word, at));
  const words = start < 0 ? [] : all.slice(start);
  if (matches(patterns, all) || matches(patterns, words)) return true;
  const program = programOf(words);
  // The shell will choose the program when it runs.
  if (program.includes("$")) return true;
  if (!WRAPPERS.has(program)) return false;
  if (words.length > MAX_WRAPPED_WORDS) return true;
  const operand = words.findIndex((word, at) => at > 0 && !word.startsWith("-"));
  return words.some(
    (word, at) =>
      at > 0 &&
      (matches(patterns, words.slice(at)) ||
        (at === operand && word.includes("$")) ||
        (/[\s;&|]/.test(word) && needsConsent(patterns, word, depth + 1))),
  );
}

/** A pattern fits a command's first words, with or without the program's folder and its leading options. */
function matches(patterns: readonly string[], words: string[]): boolean {
  const lines = [words.join(" ")];
  for (let at = 1; at <= Math.min(words.length, 12); at++) {
    lines.push([programOf(words), ...words.slice(at)].join(" "));
    // What follows an option may be its value.
    if (!words[at]?.startsWith("-") && !words[at - 1]?.startsWith("-")) break;
  }
  return patterns.some((typed) => {
    const pattern = typed.replace(/\s+/g, " ").replace(/ \*$/, "");
    return lines.some((line) => fits(pattern, line) || fits(`${pattern} *`, line));
  });
}

function programOf([first = ""]: string[]): string {
  return first.slice(first.lastIndexOf("/") + 1);
}

function tight(text: string): string {
  return text.replace(/\s+/g, "");
}

/** `*` stands for any text. Taking each part at its first place is always right, so this never backtracks. */
function fits(pattern: string, text: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return text === first;
  let at = text.startsWith(first) ? first.length : -1;
  for (const part of rest) {
    const found = at < 0 ? -1 : text.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return at >= 0 && text.length - last.length >= at && text.endsWith(last);
}
