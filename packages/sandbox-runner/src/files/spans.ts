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
