import { type Env, secretsIn } from "@roslin/machine";
import { listNames, mapStrings, Redactor, RoslinError, SHORTEST_SECRET } from "@roslin/protocol";

const SECRET_NAME = /(^|[_-]|api)(key|token|secret|pass|passw(or)?d|auth|authorization|credentials?|cookie)($|[_-])/i;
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
      for (const [name, item] of Object.entries(value)) {
        if (typeof item !== "string") search(item, name, under);
        else if (name === "apiKeyEnv") keyNames.push(item);
        else if (SETTINGS.includes(under)) this.add(name, item, parent === "origin");
        else if (/url$/i.test(name) && URL.canParse(item)) this.addUrl(new URL(item));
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

  /** A short value could be any word, so it is replaced only where a goal sets it. */
  conceal<T>(value: T): T {
    const long = [...this.names].filter(([secret]) => secret.length >= SHORTEST_SECRET);
    long.sort(([a], [b]) => b.length - a.length);
    const redactor = new Redactor(this.keys);
    const walk = (item: unknown, isSetting: boolean): unknown => {
      if (typeof item === "string") {
        if (isSetting && this.names.has(item)) return `«env ${this.names.get(item)}»`;
        return redactor.text(long.reduce((text, [secret, name]) => text.replaceAll(secret, `«env ${name}»`), item));
      }
      if (typeof item !== "object" || item === null) return item;
      if (Array.isArray(item)) return item.map((each) => walk(each, false));
      const entries = Object.entries(item).map(([name, each]) => [
        name,
        walk(each, typeof each === "string" ? isSetting : SETTINGS.includes(name)),
      ]);
      return Object.fromEntries(entries);
    };
    return walk(value, false) as T;
  }

  isIn(content: Buffer): boolean {
    return [...this.keys, ...this.sure].some((secret) => secret.length >= SHORTEST_SECRET && content.includes(secret));
  }

  private add(name: string, value: string, isFromEnv: boolean): void {
    const isNamedSo = SECRET_NAME.test(name);
    const isReference = value.includes("${") || [...this.names.keys()].some((known) => value.includes(known));
    if (value === "" || (isReference && !isFromEnv) || !(isNamedSo || (isFromEnv && value.length >= SHORTEST_SECRET)))
      return;
    if (this.names.has(value)) return;
    const taken = new Set(this.names.values());
    const base = name.replace(/\W/g, "_");
    let unique = base;
    for (let count = 2; taken.has(unique); count++) unique = `${base}_${count}`;
    this.names.set(value, unique);
    if (isNamedSo) this.sure.push(value);
  }

  private addUrl({ password, searchParams }: URL): void {
    this.add("URL_PASSWORD", password, false);
    for (const [name, value] of searchParams) this.add(`URL_${name.toUpperCase()}`, value, false);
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
