import { clip, isObject, mapStrings, suggest } from "@roslin/base";
import { BRANCH_PLACEHOLDER, fieldId, type Item, slotFor, valueOfExpression } from "@roslin/protocol";
import type { Env } from "@roslin/system";
import { SHELL_KEYS, textKey } from "./as-typed.ts";
import type { ReadGuard } from "./paths.ts";
import type { Path } from "./problems.ts";
import type { Reporter } from "./shapes.ts";

export const PLACEHOLDER = /\$\$\{\{|\$\{\{([^{}]*)\}\}/g;

/** What a list holds at run time may be a model's work, so it cannot choose a file, a model or a setting. */
const FILLED_LATER = ["goal", "goals", "role", "attributes", "constraints", "commands"];

export interface Scope {
  vars: Record<string, string>;
  /** Null where the goal did not come from this machine, and so may not read its variables. */
  env: Env | null;
  guard?: ReadGuard;
  /** `later` and `stage` are for a pattern, whose item is filled in while the swarm runs. A stage has a result too. */
  item: Item | "later" | "stage" | null;
  /** Collects the variables of `env` that were read. */
  read: Record<string, string>;
}

/** Fills every `${{ … }}` in `value`, in one pass: the text that replaces one is never scanned again. */
export function fillPlaceholders(value: unknown, path: Path, scope: Scope, reporter: Reporter): unknown {
  if (Array.isArray(value)) return value.map((item, at) => fillPlaceholders(item, [...path, at], scope, reporter));
  if (isObject(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, fillPlaceholders(item, [...path, key], scope, reporter)]),
    );
  }
  if (typeof value !== "string") return value;
  const isShell = SHELL_KEYS.includes(textKey(path) ?? "");
  return value.replace(PLACEHOLDER, (match, inner: string | undefined) => {
    if (inner === undefined) return "${{";
    // These are filled in when the branches are made.
    if (path.join(".") === "workspace.branch" && match.search(BRANCH_PLACEHOLDER) === 0) return match;
    const found = isShell ? refuseInCommand(inner.trim()) : lookUp(inner.trim(), path, scope);
    if (typeof found !== "string") reporter.error(path, found.problem);
    return typeof found === "string" ? found : "";
  });
}

function lookUp(expression: string, path: Path, { vars, env, guard, item, read }: Scope): string | { problem: string } {
  if (/^(item|result)(\.|$)/.test(expression)) return lookUpItem(expression, path, item);
  const [, source, name = ""] = /^(vars|env)\.(\w+)$/.exec(expression) ?? [];
  if (source === "vars") {
    const known = Object.keys(vars);
    const fix = `${known.length > 0 ? `${suggest(name, known)} ` : ""}Set it under "vars", or pass --var ${name}=VALUE.`;
    return known.includes(name) ? (vars[name] ?? "") : { problem: `The variable "${name}" is not set. ${fix}` };
  }
  if (source === "env") {
    if (!env) return { problem: 'A goal sent over the API may not read the environment. Use "vars".' };
    guard?.require("variables", `\${{ env.${name} }}`);
    const value = Object.hasOwn(env, name) ? env[name] : undefined;
    if (value !== undefined) read[name] = value;
    return value ?? { problem: `The environment variable ${name} is not set. Export it, or add it to .env.` };
  }
  const fix = "Use item, item.FIELD, result, vars.NAME or env.NAME, or write $${{ for the text itself.";
  return { problem: `"${clip(expression, 40)}" is not a placeholder. ${fix}` };
}

function lookUpItem(expression: string, path: Path, item: Scope["item"]): string | { problem: string } {
  if (expression.startsWith("result") && item !== "stage")
    return { problem: "${{ result }} needs a clone whose `each` is {from: GROUP}." };
  if (item === null) return { problem: "${{ item }} needs a clone with `each` or `count`." };
  if (typeof item === "object") return valueOfExpression(expression, item);
  if (FILLED_LATER.includes(String(path[2]))) return slotFor(expression);
  return {
    problem: `This list is read while the swarm runs, so its items can stand only in ${FILLED_LATER.join(", ")}.`,
  };
}

/** A placeholder is not allowed in a command, because text such as a file name could then run as code. */
function refuseInCommand(expression: string): { problem: string } {
  const [, source, field = ""] = /^(item|result)(?:\.(.*))?$/.exec(expression) ?? [];
  const variable = clip(source ? fieldId(`${source} ${field.split(".")[0]}`) : expression.replace(/^\w+\./, ""), 40);
  const first = expression.startsWith("env.") ? `Put it under "vars", then write` : "Write";
  return { problem: `Nothing is pasted into a command. ${first} "$${variable}", which the shell fills in safely.` };
}

/** Returns a copy that `fillPlaceholders` turns back into `value`, except for placeholders that match `live`. */
export function escapePlaceholders<T>(value: T, live = /(?!)/): T {
  const quote = (text: string) =>
    text.replace(/\$\{\{([^{}]*\}\})?/g, (found) => (live.test(found) ? found : `$${found}`));
  return mapStrings(value, quote);
}
