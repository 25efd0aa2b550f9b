import { type Env, secretsIn } from "@roslin/machine";
import { listNames, mapStrings, Redactor, RoslinError, SHORTEST_SECRET } from "@roslin/protocol";

const SECRET_NAME = /((^|[_-]|api)(key|pass|auth)|token|secret|passw(or)?d|authorization|credentials?|cookie)($|[_-])/i;
const SWITCH = /^([01]|true|false|yes|no|on|off|)$/i;
const SETTINGS = ["vars", "env", "headers"];

export const STAND_IN = /«env (\w+)»/g;

/**
 * What must not leave a home. A provider's key is masked. A value that a goal read from the environment, or that it
 * sets under a name like TOKEN, gets a stand-in, which the environment of another home fills.
 */
export class Secrets {
  private readonly names = new Map<string, string>();
  private readonly keys: string[];
  /** Those that are secret for sure, and did not merely come from the environment. */
  private readonly sure: string[] = [];

  /** `records` are searched for specs. */
  constructor(records: unknown, env: Env) {
    const keyNames: string[] = [];
    const search = (value: unknown, under: string, parent: string) => {
      if (typeof value !== "object" || value === null) return;
      if (under === "args" && Array.isArray(value)) return this.addArguments(value.map(String));
      for (const [name, item] of Object.entries(value)) {
        if (typeof item !== "string") search(item, name, under);
        else if (name === "apiKeyEnv") keyNames.push(item);
        else if (SETTINGS.includes(under)) this.add(name, item, parent === "origin");
        else if (/url$/i.test(name)) this.addUrl(item);
      }
    };
    // First, so that a value is known by the name of the variable that it came from.
    for (const record of [records].flat())
      search({ origin: Object(Object(record).spec ?? Object(record).swarm).origin }, "", "");
    search(records, "", "");
    this.keys = secretsIn(env, keyNames).filter((key) => key.length >= SHORTEST_SECRET);
  }

  get needed(): string[] {
    return [...this.names.values()].sort();
  }

  /** A short value could be any word, so it is replaced only where a goal sets it, and as the password of a URL. */
  conceal<T>(value: T): T {
    const swaps = [...this.names]
      .sort(([a], [b]) => b.length - a.length)
      .map(([secret, name]): [string, string] =>
        secret.length >= SHORTEST_SECRET ? [secret, `«env ${name}»`] : [`:${secret}@`, `:«env ${name}»@`],
      );
    const redactor = new Redactor(this.keys);
    const walk = (item: unknown, isSetting: boolean): unknown => {
      if (typeof item === "string") {
        if (isSetting && this.names.has(item)) return `«env ${this.names.get(item)}»`;
        return redactor.text(swaps.reduce((text, [secret, standIn]) => text.replaceAll(secret, standIn), item));
      }
      if (typeof item !== "object" || item === null) return item;
      if (Array.isArray(item)) return item.map((each) => walk(each, isSetting));
      const entries = Object.entries(item).map(([name, each]) => [
        name,
        walk(each, typeof each === "string" ? isSetting : name === "args" || SETTINGS.includes(name)),
      ]);
      return Object.fromEntries(entries);
    };
    return walk(value, false) as T;
  }

  isIn(content: Buffer): boolean {
    return [...this.keys, ...this.sure].some((secret) => secret.length >= SHORTEST_SECRET && content.includes(secret));
  }

  private add(name: string, value: string, isFromEnv: boolean): void {
    const isNamedSo = SECRET_NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, "_")) && !SWITCH.test(value);
    // As in "Bearer …", where the rest is too short to be a secret of its own.
    const inner = [...this.names.keys()].find(
      (known) =>
        known === value ||
        (known.length >= SHORTEST_SECRET && value.includes(known) && value.length - known.length < SHORTEST_SECRET),
    );
    if (!isFromEnv && value.includes("${")) return;
    if (isNamedSo) this.sure.push(inner ?? value);
    if (inner === value || (inner && !isFromEnv)) return;
    if (isNamedSo || (isFromEnv && value.length >= SHORTEST_SECRET)) this.names.set(value, this.freeName(name));
    else this.addUrl(value);
  }

  private addUrl(text: string): void {
    if (!URL.canParse(text) || this.names.has(text)) return;
    // As they were typed, since that is how they have to be found.
    this.add("URL_PASSWORD", /^[^/]*\/\/[^/:]*:([^/]*)@/.exec(text)?.[1] ?? "", false);
    for (const [, name = "", value = ""] of text.matchAll(/[?&]([^=&#]+)=([^&#]*)/g))
      this.add(`URL_${name.toUpperCase()}`, value, false);
  }

  private addArguments(words: string[]): void {
    for (const [at, word] of words.entries()) {
      const [, flag, value = words[at + 1] ?? ""] = /^--([\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
      if (flag === undefined) this.addUrl(word);
      else if (!value.startsWith("-")) this.add(flag.toUpperCase(), value, false);
    }
  }

  private freeName(wanted: string): string {
    const taken = new Set(this.names.values());
    const base = wanted.replace(/\W/g, "_");
    let name = base;
    for (let count = 2; taken.has(name); count++) name = `${base}_${count}`;
    return name;
  }
}

export function reveal<T>(value: T, needs: string[], env: Env): T {
  const missing = needs.filter((name) => !env[name]);
  if (missing.length > 0) {
    const fix = "Export each, or add it to .env.";
    throw new RoslinError("bad_input", `An export holds no secrets, so this one needs ${listNames(missing)}. ${fix}`);
  }
  const fill = (text: string) => text.replace(STAND_IN, (found, name) => (needs.includes(name) && env[name]) || found);
  return needs.length === 0 ? value : mapStrings(value, fill);
}
