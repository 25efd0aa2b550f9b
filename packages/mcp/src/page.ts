import { grouped, headOf, RoslinError } from "@roslin/client";

/** The most text that a tool sets out to return. Clients cut a longer result themselves, or refuse it. */
export const PAGE_CHARS = 16_000;
/** A page, with room for what surrounds it. */
export const MAX_RESULT_CHARS = 2 * PAGE_CHARS;

/** The start of a text, with a note of how much is left out. */
export function startOf(text: string, length: number): string {
  const start = headOf(text, length);
  return start === text ? text : `${start}… [${grouped(text.length - start.length)} more characters are left out]`;
}

/** The part of a text that begins at `offset`. It ends with a line if it can, and says how to get the next. */
export function pageOf(text: string, offset = 0, length = PAGE_CHARS): string {
  if (offset > text.length)
    throw new RoslinError(
      "bad_input",
      `The offset is past the end, which is at ${text.length}. Start again without it.`,
    );
  const most = headOf(text.slice(offset), length);
  if (offset + most.length === text.length) return most;
  const lines = most.lastIndexOf("\n") + 1;
  const page = lines > length / 2 ? most.slice(0, lines) : most;
  const next = offset + page.length;
  return `${page}\n[${grouped(text.length - next)} more characters are left out. For those, call again with offset: ${next}]`;
}

/** The first items that fit into `length` characters of JSON. */
export function fitting<T>(items: T[], length: number): T[] {
  let used = 0;
  const end = items.findIndex((item) => {
    used += JSON.stringify(item).length + 1;
    return used > length;
  });
  return end < 0 ? items : items.slice(0, end);
}
