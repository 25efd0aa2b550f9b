import { EVERYTHING } from "@roslin/protocol";
import * as z from "zod";
import { hinted } from "./hints.ts";
import { text } from "./scalars.ts";
import { parseWithin, refuse } from "./shapes.ts";

// The schema of `approve`. A pattern that could never match would let everything through, so it is refused.

/** A rule in the syntax of other agents: `Bash(rm:*)`, `Edit(src/**)`. */
const RULE = /^(\w+)\((.*)\)$/s;
const SHELLS = /^(Bash|Shell|ShellTool|run_shell_command)$/;
const OTHERS: Record<string, string> = { Read: "read", WebFetch: "browse", WebSearch: "search" };
const WRITERS = /^(Write|Edit|MultiEdit|NotebookEdit|write_file)$/;

const NEVER_MATCHES: [RegExp, string][] = [
  [/^(ask|wait|finish|clone)( |$)/, 'That tool never asks for consent. Remove it under "tools".'],
  [/^(Grep|Glob|LS|Task|Agent)$/, 'Roslin has no such tool. Write a command, as in "grep *".'],
  [/^(shell|job)( |$)|^\$ /, 'Write the command alone, as in "rm *".'],
  [/^\^|[^\\\s]\$$|\\[bsdw]|\w\.\+|\(\?|\(\w+\|/, 'A pattern is not a regular expression: only "*" is special.'],
  [/\w?\{[^{}]*,[^{}]*\}|,( |$)/, "Give each command a pattern of its own."],
  [/^(all|any|yes|no|true|false|none|on|off)$/i, 'Write "approve: always" or "approve: never".'],
];

const pattern = text.transform((given, context): string[] => {
  const typed = given.trim();
  const neverMatches = (fix: string) => refuse(context, `"${typed}" could never match. ${fix}`);
  if (/^(never)?$/i.test(typed)) return [];
  if (/^always$/i.test(typed)) return [EVERYTHING];
  const [, tool = typed, inner = EVERYTHING] = RULE.exec(typed) ?? [];
  if (WRITERS.test(tool)) return ["write", "edit"].map((action) => `${action} ${asPath(inner)}`);
  if (Object.hasOwn(OTHERS, tool)) return [`${OTHERS[tool]} ${asPath(inner.replace(/^domain:(.*)/, "*$1*"))}`];
  if (tool !== typed && !SHELLS.test(tool)) return neverMatches('Write a command, as in "rm *", or "write PATH".');
  const command = (SHELLS.test(tool) ? inner : typed)
    .replace(/:\*$/, " *")
    .replace(/^mcp__([\w-]+?)(__.+)?$/, (_, name, rest = "__*") => name + rest);
  const [, action, path = ""] = /^(read|write|edit) (.+)/s.exec(command) ?? [];
  if (action) return [`${action} ${asPath(path)}`];
  const fix = NEVER_MATCHES.find(([sign]) => sign.test(command))?.[1];
  // After a word, ".*" may mean a file extension or, as in a regular expression, any text. Both are matched.
  return fix ? neverMatches(fix) : [...new Set([command, command.replace(/(?<=\w)\.\*/g, "*")])];
});

function asPath(typed: string): string {
  return typed.replace(/^(\.\/|\*\*\/)+/, "").replace(/\/$/, "/*");
}

/** A lone word is refused: a misspelt `always`, taken as a pattern, would let everything through. */
const policy = text
  .refine(
    (typed) => /^(never|always)$|[\s*(]/i.test(typed.trim()),
    'Expected always, never, or command patterns such as "rm *".',
  )
  .pipe(pattern);

const patterns = z.array(pattern.optional()).transform((all) => all.flatMap((each) => each ?? []));

export const approval = hinted(z.unknown(), {
  anyOf: [{ enum: ["never", "always"] }, { type: ["string", "array"] }],
}).transform((typed, context): string[] => parseWithin(context, Array.isArray(typed) ? patterns : policy, typed));
