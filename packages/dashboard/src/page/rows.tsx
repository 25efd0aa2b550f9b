import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

const SPARE_ROWS = 8;

/** The row that a key leads to from the row `at`, if it is a key of lists. */
function destinationOf(key: string, at: number, rowsAPage: number): number | undefined {
  const [next, previous] = [at + 1, at - 1];
  const pages = { PageDown: at + rowsAPage, PageUp: at - rowsAPage, Home: 0, End: Infinity };
  const moves: Record<string, number> = { ArrowDown: next, j: next, ArrowUp: previous, k: previous, ...pages };
  return moves[key];
}

/**
 * A virtual list of links: only the rows in sight are rendered, and the current one, which may have the focus. The list
 * is one stop for Tab, and the arrow keys move the focus within it. A row is as high as the style sheet's `--row`.
 */
export function Rows<T>(props: {
  class?: string;
  head: ComponentChildren;
  items: T[];
  keyOf(item: T): string;
  row(item: T): ComponentChildren;
}) {
  const { items, keyOf } = props;
  const box = useRef<HTMLDivElement>(null);
  const [{ first, count, rowPx }, setSight] = useState({ first: 0, count: 0, rowPx: 0 });
  const [currentKey, setCurrentKey] = useState<string | null>(null);
  /** The row that a key has chosen, until it is rendered and has the focus. */
  const chosen = useRef<string | null>(null);
  const indexOf = (key: string | null) =>
    Math.max(0, key === null ? 0 : items.findIndex((item) => keyOf(item) === key));
  const current = indexOf(currentKey);

  useLayoutEffect(() => {
    const element = box.current as HTMLDivElement;
    const look = () => {
      const rowPx = Number.parseFloat(getComputedStyle(element).getPropertyValue("--row"));
      const first = Math.max(0, Math.floor(element.scrollTop / rowPx) - SPARE_ROWS);
      setSight({ first, count: Math.ceil(innerHeight / rowPx) + 2 * SPARE_ROWS, rowPx });
    };
    const gone = new AbortController();
    element.addEventListener("scroll", look, { signal: gone.signal, passive: true });
    addEventListener("resize", look, { signal: gone.signal });
    look();
    return () => gone.abort();
  }, []);

  useLayoutEffect(() => {
    const element = box.current as HTMLDivElement;
    for (const link of element.querySelectorAll("a")) {
      const { key, current } = link.parentElement?.dataset ?? {};
      link.tabIndex = current === "true" ? 0 : -1;
      if (key !== chosen.current) continue;
      chosen.current = null;
      link.focus();
    }
    const move = (event: KeyboardEvent) => {
      const target = event.target as HTMLElement;
      if (event.altKey || event.ctrlKey || event.metaKey || target.matches("input, textarea, select")) return;
      const to = destinationOf(
        event.key,
        indexOf(chosen.current ?? currentKey),
        Math.floor(element.clientHeight / rowPx) - 1,
      );
      const isInside = element.contains(target);
      // From outside, a step leads into the list, and the other keys are left to scroll the page.
      if (to === undefined || !(isInside || /^(Arrow|j|k)/.test(event.key))) return;
      const item = items[isInside ? Math.min(items.length - 1, Math.max(0, to)) : current];
      if (item === undefined) return;
      event.preventDefault();
      chosen.current = keyOf(item);
      setCurrentKey(chosen.current);
      setSight((sight) => ({ ...sight }));
    };
    addEventListener("keydown", move);
    return () => removeEventListener("keydown", move);
  });

  const from = Math.min(first, Math.max(0, items.length - 1));
  const shown = [...new Set([current, ...Array.from({ length: count }, (_, at) => from + at)])].sort((a, b) => a - b);
  return (
    <div class={`card rows ${props.class ?? ""}`} ref={box}>
      {props.head}
      <div class="slots" style={{ height: `${items.length * rowPx}px` }}>
        {shown.flatMap((at) => {
          const item = items[at];
          if (item === undefined) return [];
          const key = keyOf(item);
          return (
            <div
              key={key}
              data-key={key}
              data-current={String(at === current)}
              style={{ top: `${at * rowPx}px` }}
              onFocusIn={() => setCurrentKey(key)}
            >
              {props.row(item)}
            </div>
          );
        })}
      </div>
    </div>
  );
}
