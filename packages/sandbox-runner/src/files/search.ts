/** V8's own search is linear only for a text of up to this length. */
const NATIVE_CHARS = 250;

/**
 * `text.indexOf(wanted, from)` in linear time, by Knuth-Morris-Pratt. In a repetitive file, such as a table of zeros,
 * the native search for a long text can block the runner for minutes.
 */
export function indexOf(text: string, wanted: string, from = 0): number {
  if (wanted.length <= NATIVE_CHARS) return text.indexOf(wanted, from);
  /** For each start of `wanted`, the length of the longest shorter start that is also its end. */
  const borders = new Int32Array(wanted.length + 1);
  const extend = (matched: number, code: number) => {
    let length = matched;
    while (length > 0 && wanted.charCodeAt(length) !== code) length = borders[length] ?? 0;
    return wanted.charCodeAt(length) === code ? length + 1 : 0;
  };
  for (let at = 1; at < wanted.length; at++) borders[at + 1] = extend(borders[at] ?? 0, wanted.charCodeAt(at));
  for (let at = from, matched = 0; at < text.length; at++) {
    matched = extend(matched, text.charCodeAt(at));
    if (matched === wanted.length) return at + 1 - matched;
  }
  return -1;
}

export function includes(text: string, wanted: string): boolean {
  return indexOf(text, wanted) >= 0;
}
