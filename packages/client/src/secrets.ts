import { listNames, mapStrings, Redactor, RoslinError, SHORTEST_SECRET } from "@roslin/base";
import type { JournalRecord } from "@roslin/protocol";
import { applyToJournal, emptyJournal, type SwarmState } from "@roslin/state";
import { type Env, secretsOf, secretVariables } from "@roslin/system";

const SETTINGS = ["vars", "env", "headers"];
/** What lies under these keys is run, or written to a file, so a mask in it would change what a swarm does. */
const ACTED_ON = ["commands", "setup", "check", "toolState", "blobs"];

export const STAND_IN = /«env (\w+)»/g;

/**
 * What must not leave a home. A value that a goal read from the environment, or that it sets as a secret, gets a
 * stand-in, which the environment of another home fills. So does any other secret of the environment where it is acted
 * on. Where it is only shown, it is masked.
 */
export class Secrets {
  /** The values that the goal sets or reads, each with the name of its stand-in. */
  private readonly names = new Map<string, string>();
  /** The environment's secrets, each with the name of its variable. */
  private readonly keys: Map<string, string>;
  /** The environment's secrets that have got a stand-in so far, each with its name. */
  private readonly neededKeys = new Map<string, string>();
  /** The values that are certainly secret, and did not merely come from the environment. */
  private readonly sure: string[] = [];

  /** `records` are searched for specs. `typed` are a worker's secrets that models have written, which `env` may lack. */
  constructor(records: unknown, env: Env, typed: Record<string, string> = {}) {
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
    const found = [...secretVariables(typed, Object.keys(typed)), ...secretVariables(env, keyNames)].filter(
      ({ value }) => value.length >= SHORTEST_SECRET,
    );
    this.keys = new Map(found.sort((a, b) => b.value.length - a.value.length).map(({ name, value }) => [value, name]));
  }

  /** The secrets of a swarm's present goal, and of `env`. */
  static of({ spec, secrets }: SwarmState, env: Env): Secrets {
    return new Secrets({ spec }, env, secrets);
  }

  /** The variables that stand in what has been concealed. */
  get needed(): string[] {
    return [...this.names.values(), ...this.neededKeys.values()].sort();
  }

  /** Masks all the secrets, for text that is only shown. */
  get redactor(): Redactor {
    return new Redactor([...this.keys.keys(), ...this.sure]);
  }

  /** A short value could be any word, so it is replaced only where a goal sets it, and as the password of a URL. */
  conceal<T>(value: T): T {
    const swaps = [...this.names]
      .sort(([a], [b]) => b.length - a.length)
      .map(([secret, name]): [string, string] =>
        secret.length >= SHORTEST_SECRET ? [secret, `«env ${name}»`] : [`:${secret}@`, `:«env ${name}»@`],
      );
    const redactor = new Redactor(this.keys.keys());
    const walk = (item: unknown, isSetting: boolean, isActedOn: boolean): unknown => {
      if (typeof item === "string") {
        if (isSetting && this.names.has(item)) return `«env ${this.names.get(item)}»`;
        const text = swaps.reduce((text, [secret, standIn]) => text.replaceAll(secret, standIn), item);
        return isSetting || isActedOn ? this.withStandIns(text) : redactor.text(text);
      }
      if (typeof item !== "object" || item === null) return item;
      if (Array.isArray(item)) return item.map((each) => walk(each, isSetting, isActedOn));
      // A secret could match an image's base64 by chance, and a mask would break it.
      if (!isSetting && !isActedOn && isImagePart(item)) return item;
      const entries = Object.entries(item).map(([name, each]) => [
        name,
        walk(
          each,
          typeof each === "string" ? isSetting : name === "args" || SETTINGS.includes(name),
          isActedOn || ACTED_ON.includes(name),
        ),
      ]);
      return Object.fromEntries(entries);
    };
    return walk(value, false, false) as T;
  }

  /** A journal whose calls that are still to be made are ready for `conceal`. */
  withOpenCalls(journal: JournalRecord[]): JournalRecord[] {
    const state = emptyJournal();
    for (const record of structuredClone(journal)) applyToJournal(state, record);
    const last = state.outcome || state.tasks.length === 0 ? null : journal.findLast(({ type }) => type === "replied");
    const standIn = (text: string) => this.withStandIns(text);
    return journal.map((record) =>
      record === last && record.type === "replied" ? { ...record, tasks: mapStrings(record.tasks, standIn) } : record,
    );
  }

  private withStandIns(original: string): string {
    let text = original;
    for (const [key, name] of this.keys) {
      if (!text.includes(key) || this.names.has(key)) continue;
      if (!this.neededKeys.has(key)) this.neededKeys.set(key, this.freeName(name));
      text = text.replaceAll(key, `«env ${this.neededKeys.get(key)}»`);
    }
    return text;
  }

  isIn(content: Buffer): boolean {
    return [...this.keys.keys(), ...this.sure].some(
      (secret) => secret.length >= SHORTEST_SECRET && content.includes(secret),
    );
  }

  private add(name: string, value: string, isFromEnv: boolean): void {
    const isNamedSo = secretsOf(name, value)[0]?.value === value;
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
    if (!this.names.has(text)) for (const { name, value } of secretsOf("URL", text)) this.add(name, value, false);
  }

  private addArguments(words: string[]): void {
    for (const [at, word] of words.entries()) {
      const [, flag, value = words[at + 1] ?? ""] = /^--([\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
      const [, name, setting = ""] = /^(\w[\w-]*)(?:=|: )(.*)$/s.exec(word) ?? [];
      if (name !== undefined) this.add(name, setting, false);
      else if (flag === undefined) this.addUrl(word);
      else if (!value.startsWith("-")) this.add(flag.toUpperCase(), value, false);
    }
  }

  private freeName(wanted: string): string {
    const taken = new Set(this.needed);
    const base = wanted.replace(/\W/g, "_");
    let name = base;
    for (let count = 2; taken.has(name); count++) name = `${base}_${count}`;
    return name;
  }
}

function isImagePart(item: object): boolean {
  return "type" in item && item.type === "image" && "mediaType" in item && "alt" in item;
}

/** Undoes `conceal`, with the values of `env`. */
export function reveal<T>(value: T, needs: string[], env: Env): T {
  const missing = needs.filter((name) => !env[name]);
  if (missing.length > 0) {
    const fix = "Export each, or add it to .env.";
    throw new RoslinError("bad_input", `An export holds no secrets, so this one needs ${listNames(missing)}. ${fix}`);
  }
  const fill = (text: string) => text.replace(STAND_IN, (found, name) => (needs.includes(name) && env[name]) || found);
  return needs.length === 0 ? value : mapStrings(value, fill);
}
