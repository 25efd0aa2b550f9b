/** The positions from `from` up to, but not including, `to`. Lists of spans are sorted, and do not overlap. */
export interface Span {
  from: number;
  to: number;
}

export function subtract(spans: Span[], { from, to }: Span): Span[] {
  const parts = spans.flatMap((span) => [
    { from: span.from, to: Math.min(span.to, from) },
    { from: Math.max(span.from, to), to: span.to },
  ]);
  return parts.filter((part) => part.from < part.to);
}

/** A span of a text that was replaced by `length` other characters. */
export interface Splice extends Span {
  length: number;
}

/** Where spans lie after the splices. One that ends inside a splice grows to hold all of its new text. */
export function moved(spans: Span[], splices: Splice[]): Span[] {
  let [next, shift] = [0, 0];
  const move = (at: number, isEnd: boolean) => {
    let splice = splices[next];
    for (; splice && splice.to <= at; splice = splices[++next]) shift += splice.length - (splice.to - splice.from);
    return splice && splice.from < at ? splice.from + shift + (isEnd ? splice.length : 0) : at + shift;
  };
  return merged(spans.map(({ from, to }) => ({ from: move(from, false), to: move(to, true) })));
}

/** Where the new text of the splices lies after them. */
export function inserted(splices: Splice[]): Span[] {
  let shift = 0;
  return splices.map(({ from, to, length }) => {
    const span = { from: from + shift, to: from + shift + length };
    shift += length - (to - from);
    return span;
  });
}

/** Sorts spans, and joins those that touch. */
export function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const { from, to } of spans.toSorted((a, b) => a.from - b.from)) {
    const last = result.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else result.push({ from, to });
  }
  return result;
}
