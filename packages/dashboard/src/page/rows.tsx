import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** Must match the row height in the style sheet. */
const ROW_PX = 34;
const SPARE_ROWS = 8;
const MOVES: Record<string, number> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

/** A virtual list of links: only the rows in sight are rendered. The arrow keys move between them. */
export function Rows<T>({
  head,
  items,
  row,
}: {
  head: ComponentChildren;
  items: T[];
  row(item: T): ComponentChildren;
}) {
  const box = useRef<HTMLDivElement>(null);
  const [[first, count], setSight] = useState([0, 0]);
  useLayoutEffect(() => {
    const element = box.current as HTMLDivElement;
    const look = () =>
      setSight([
        Math.max(0, Math.floor(element.scrollTop / ROW_PX) - SPARE_ROWS),
        Math.ceil(innerHeight / ROW_PX) + 2 * SPARE_ROWS,
      ]);
    const move = (event: KeyboardEvent) => {
      const links = [...element.querySelectorAll("a")];
      const next = links[links.indexOf(document.activeElement as HTMLAnchorElement) + (MOVES[event.key] ?? Number.NaN)];
      if (next) event.preventDefault();
      next?.focus();
    };
    const gone = new AbortController();
    element.addEventListener("scroll", look, { signal: gone.signal, passive: true });
    element.addEventListener("keydown", move, { signal: gone.signal });
    addEventListener("resize", look, { signal: gone.signal });
    look();
    return () => gone.abort();
  }, []);
  const from = Math.min(first, Math.max(0, items.length - 1));
  return (
    <div class="card rows" ref={box}>
      {head}
      <div style={{ height: `${items.length * ROW_PX}px`, paddingTop: `${from * ROW_PX}px` }}>
        {items.slice(from, from + count).map(row)}
      </div>
    </div>
  );
}
