/** The start of `text`, at most `length` UTF-16 units, never cut inside a character. */
export function headOf(text: string, length: number): string {
  return text.slice(0, length).replace(/[\ud800-\udbff]$/, "");
}

export function tailOf(text: string, length: number): string {
  return length <= 0 ? "" : text.slice(-length).replace(/^[\udc00-\udfff]/, "");
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${headOf(text, length - 1)}…`;
}

/** Like `clip`, but keeps the end too, which is where a command says what went wrong. */
export function clipMiddle(text: string, length: number): string {
  return text.length <= length ? text : `${headOf(text, length / 2)}\n…\n${tailOf(text, length / 2)}`;
}

export function oneLine(text: string, length: number): string {
  return clip(
    headOf(text, length * 4)
      .trim()
      .replace(/\s+/g, " "),
    length,
  );
}

export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : many}`;
}

export const ACTIVE_CHARACTERS = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text from a model, a command or a file, with nothing left in it that a terminal or a page would act on. */
export function sanitize(text: string): string {
  return text.replace(ACTIVE_CHARACTERS, (character) => (character === "\r" ? "" : "\ufffd"));
}

/** Escapes every character that would not show, for a text that a user is asked to approve. */
export function escapeInvisible(text: string): string {
  return text.replace(
    /[^\P{Cc}\n\t]|[\p{Cf}\p{Me}\p{Default_Ignorable_Code_Point}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}

/** A copy of plain data in which every string, but no key, has been changed. */
export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === "string") return change(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change)) as T;
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)])) as T;
}

/** Cuts a text into parts that fit `length`. Each ends at the first kind of mark that lies in its second half, if any does. */
export function splitAt(marks: string[], text: string, length: number): string[] {
  const parts: string[] = [];
  for (let at = 0; at < text.length; at += parts.at(-1)?.length ?? 0) {
    const most = headOf(text.slice(at, at + length), length);
    const end = marks.map((mark) => most.lastIndexOf(mark) + mark.length).find((each) => each > length / 2);
    parts.push(at + length >= text.length ? text.slice(at) : most.slice(0, end));
  }
  return parts;
}

/** 1234567 as 1,234,567, in any locale. */
export function grouped(count: number): string {
  return count.toLocaleString("en-US");
}

/** An order for sorting that is the same in every locale. */
export function compareTexts(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

/** `*` stands for any text. Taking each part at its first place is always right, so this never backtracks. */
export function matchesGlob(pattern: string, text: string): boolean {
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

export function matchesAnyGlob(patterns: readonly string[], text: string): boolean {
  return patterns.some((pattern) => matchesGlob(pattern, text));
}

/** The text as one word of a POSIX shell. */
export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** The value that a text spells in JSON, or the text itself if it is not JSON. */
export function parsedOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Whether a parsed value is a JSON object. */
export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
