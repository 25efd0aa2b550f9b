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
  return `${count.toLocaleString("en-US")} ${count === 1 ? noun : many}`;
}
