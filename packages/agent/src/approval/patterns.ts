import { matchesGlob } from "@roslin/base";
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
 * It cannot see what a script or an interpreter will do, so it guards against mistakes and is not a boundary.
 */
export function needsConsent(patterns: readonly string[], text: string, depth = 0): boolean {
  if (patterns.length === 0) return false;
  const commands = patterns.includes(EVERYTHING) || depth > MAX_WRAPPERS ? null : simpleCommands(text);
  if (!commands) return true;
  const spansCommands = (pattern: string) =>
    /[|;&]/.test(pattern) && matchesGlob(`*${withoutSpaces(pattern)}*`, withoutSpaces(text));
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

/** A pattern matches a command's first words, with or without the program's folder. Options may be in any order. */
function matches(patterns: readonly string[], words: string[]): boolean {
  const lines = [words.join(" "), [programOf(words), ...words.slice(1)].join(" ")];
  return patterns.some((typed) => {
    const pattern = typed.replace(/\s+/g, " ").replace(/ \*$/, "");
    if (lines.some((line) => matchesGlob(pattern, line) || matchesGlob(`${pattern} *`, line))) return true;
    const [wanted, ...others] = simpleCommands(pattern) ?? [];
    return (
      wanted !== undefined &&
      others.length === 0 &&
      [words, splitValues(words)].some((each) => matchesWords(wanted, each) || matchesWords(splitValues(wanted), each))
    );
  });
}

/** Splits `--namespace=prod` and `-XPOST` into two words each. */
function splitValues(words: string[]): string[] {
  return words.flatMap((word) => (/^(--[^=]+)=(.*)$/s.exec(word) ?? /^(-[A-Z])(.{2,})$/s.exec(word))?.slice(1) ?? word);
}

function matchesWords(wanted: string[], words: string[]): boolean {
  const program = programOf(words);
  // An MCP server's tool may be named without its server.
  if (![program, program.replace(/^.*?__/, "")].some((name) => matchesGlob(programOf(wanted), name))) return false;
  const options = words.filter(isOption);
  const hasOptions = wanted
    .filter(isOption)
    .flatMap(splitFlags)
    .every((option) => options.some((each) => matchesOption(each, option)));
  return hasOptions && hasOperands(wanted, words);
}

/** Operands must match in order from the first. A possible option value is skipped, and after `*` any word is. */
function hasOperands(wanted: string[], words: string[]): boolean {
  let at = 1;
  let isFree = false;
  for (const [place, operand] of wanted.entries()) {
    if (place === 0 || isOption(operand)) continue;
    isFree ||= operand === "*" || wanted.some(isOption);
    if (operand === "*") continue;
    while (at < words.length && !matchesGlob(operand, words[at] ?? "")) {
      const mayBeSkipped = isOption(words[at]) || isOption(words[at - 1]) || (isFree && place > 1);
      if (!mayBeSkipped) return false;
      at++;
    }
    if (at++ >= words.length) return false;
  }
  return true;
}

function isOption(word: string | undefined): boolean {
  return word !== undefined && /^-./.test(word);
}

/** `-rf` is `-r` and `-f`. */
function splitFlags(option: string): string[] {
  return /^-[a-z]+$/i.test(option) ? [...option.slice(1)].map((letter) => `-${letter}`) : [option];
}

/** Nothing here knows a program's options, so a letter is taken for any long option that begins with it. */
function matchesOption(given: string, option: string): boolean {
  if (matchesGlob(option.replace(/^--/, "-"), given.replace(/^--/, "-"))) return true;
  const isLong = (each: string) => each.startsWith("--");
  if (isLong(given) && isLong(option))
    return given.startsWith(option) || (given.length > 3 && option.startsWith(given));
  const letters = (each: string) => (isLong(each) ? each.charAt(2) : each.slice(1)).replace("R", "r");
  return letters(option).length === 1 && letters(given).includes(letters(option));
}

function programOf([first = ""]: string[]): string {
  return first.slice(first.lastIndexOf("/") + 1);
}

function withoutSpaces(text: string): string {
  return text.replace(/\s+/g, "");
}
