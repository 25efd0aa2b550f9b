import { isIP } from "node:net";
import { clip, suggest } from "@roslin/base";
import type { Port } from "@roslin/protocol";
import * as z from "zod";
import { ANY_SCALAR, hinted } from "./hints.ts";
import { refuse } from "./shapes.ts";

/** A schema that parses the typed text with `read`. If that returns undefined, the error says what was `wanted`. */
export function scalar<T>(wanted: string, read: (text: string) => T | undefined) {
  return hinted(z.string({ error: `Expected ${wanted}.` }), ANY_SCALAR).transform((text, context) => {
    const value = read(text.trim());
    if (value !== undefined) return value;
    return refuse(context, `"${clip(text, 60)}" is not ${wanted}.`);
  });
}

const TEXT = { error: "Expected text. If this is text, put it in quotes." };

export const text = hinted(z.string(TEXT), ANY_SCALAR);

/** `removed` has the error for each value that used to be a choice. */
export function oneOf<const T extends readonly string[]>(what: string, choices: T, removed?: Map<string, string>) {
  return hinted(z.string(TEXT), { enum: choices }).transform((typed, context): T[number] => {
    const word = typed.trim().toLowerCase();
    const choice = choices.find((candidate) => candidate === word);
    if (choice !== undefined) return choice;
    const message = removed?.get(word) ?? `"${clip(typed, 60)}" is not ${what}. ${suggest(typed, choices)}`;
    return refuse(context, message);
  });
}

export function readYesOrNo(typed: string): boolean | undefined {
  if (/^(true|yes|y|on|1)$/i.test(typed)) return true;
  return /^(false|no|n|off|0)$/i.test(typed) ? false : undefined;
}

export const yesOrNo = hinted(scalar("yes or no", readYesOrNo), { enum: [true, false, "yes", "no", "on", "off"] });

/** Thousands may be grouped, but only in threes: "2,50" is ambiguous, so it is refused. */
function readNumber(typed: string): number | undefined {
  const plain = /^\+?[1-9]\d{0,2}([,_ \u00a0\u202f']\d{3})+(\.\d+)?$/.test(typed)
    ? typed.replace(/[^\d.]/g, "")
    : typed;
  const value = /^\+?(\d+\.?\d*|\.\d+)(e\+?\d+)?$/i.test(plain) ? Number(plain) : Number.NaN;
  return Number.isFinite(value) ? value : undefined;
}

export function readCount(typed: string): number | undefined {
  // "1.000" is a thousand in some countries and one in others.
  if (/^\d{1,3}\.\d{3}$/.test(typed)) return undefined;
  const [, digits = "", suffix = ""] = /^(.*?) ?([kmb]?)$/is.exec(typed) ?? [];
  const scale = { "": 1, k: 1e3, m: 1e6, b: 1e9 }[suffix.toLowerCase()] ?? 1;
  const value = Number(((readNumber(digits) ?? Number.NaN) * scale).toPrecision(15));
  return Number.isSafeInteger(value) ? value : undefined;
}

export function count(least: number, most = Number.MAX_SAFE_INTEGER) {
  const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
  return scalar(`a whole number ${range}`, (typed) => {
    const value = readCount(typed);
    return value !== undefined && value >= least && value <= most ? value : undefined;
  });
}

export const positive = scalar("a number above 0", (typed) => readNumber(typed) || undefined);

export function readDollars(typed: string): number | undefined {
  return readNumber(typed.replace(/^(US)?\$ ?|^USD ?| ?(\$|USD)$/gi, ""));
}

export const dollars = scalar("an amount of dollars, such as 2.50", readDollars);

const UNITS_MS: [RegExp, number][] = [
  [/^ms$/, 1],
  [/^s(ec(ond)?s?)?$/, 1000],
  [/^m(in(ute)?s?)?$/, 60_000],
  [/^h((ou)?rs?)?$/, 3_600_000],
  [/^d(ays?)?$/, 86_400_000],
  [/^w(eeks?)?$/, 604_800_000],
];

/** A bare number is refused: 30 could as well be minutes as seconds. */
export function readDuration(typed: string): number | undefined {
  if (typed.length > 60 || !/^(\d+(\.\d+)? ?[a-z]+ ?)+$/i.test(typed)) return undefined;
  let totalMs = 0;
  for (const [, amount, unit = ""] of typed.toLowerCase().matchAll(/([\d.]+) ?([a-z]+)/g)) {
    totalMs += Number(amount) * (UNITS_MS.find(([pattern]) => pattern.test(unit))?.[1] ?? Number.NaN);
  }
  return Math.round(totalMs) || undefined;
}

export const duration = scalar("a time with a unit, such as 90s, 30m or 1h30m", readDuration);

export const size = scalar("a size with a unit, such as 512M or 2G", (typed) => {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([kmgt])i?b?$/i.exec(typed) ?? [];
  return Math.round(Number(amount) * 1024 ** ("kmgt".indexOf(unit.toLowerCase()) + 1)) || undefined;
});

export const port = scalar('a port, as 8080, "80:8080" or "0.0.0.0:80:8080"', (typed): Port | undefined => {
  const [, host = "127.0.0.1", first, second] = /^(?:(\[.+\]|[\w.]*[.a-z][\w.]*):)?(\d+)(?::(\d+))?$/.exec(typed) ?? [];
  const address = host === "localhost" ? "127.0.0.1" : host.replace(/^\[|\]$/g, "");
  const [outside, inside] = [Number(first), Number(second ?? first)];
  const valid = isIP(address) !== 0 && [outside, inside].every((number) => number >= 1 && number <= 65_535);
  return valid ? { address, outside, inside } : undefined;
});

export const url = scalar("an http or https URL", (typed) =>
  /^https?:\/\//i.test(typed) && URL.canParse(typed) ? typed.replace(/\/+$/, "") : undefined,
);
