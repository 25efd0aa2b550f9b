import type { LogLine } from "@roslin/client/display";
import { Component, type ComponentChildren, createRef } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Entry } from "../parts/transcript.tsx";

const BLOCK_LINES = 100;
const GUESSED_LINE_PX = 26;
const NEAR_END_PX = 40;

/** A log in blocks. Only the last one changes, so the others need never be looked at again. */
export function withLines(blocks: LogLine[][], lines: LogLine[]): LogLine[][] {
  if (lines.length === 0) return blocks;
  const open = [...(blocks.at(-1) ?? []), ...lines];
  const count = Math.ceil(open.length / BLOCK_LINES);
  return [
    ...blocks.slice(0, -1),
    ...Array.from({ length: count }, (_, at) => open.slice(at * BLOCK_LINES, (at + 1) * BLOCK_LINES)),
  ];
}

/** `found` is the place of an entry to highlight and scroll to. `after` gives what is to follow an entry. */
export function Log({
  blocks,
  found = -1,
  after,
}: {
  blocks: LogLine[][];
  found?: number;
  after: BlockProps["after"];
}) {
  return (
    <>
      {blocks.map((lines, at) => (
        <Block
          key={at}
          lines={lines}
          isLast={at === blocks.length - 1}
          found={found - at * BLOCK_LINES}
          after={after}
        />
      ))}
    </>
  );
}

interface BlockProps {
  lines: LogLine[];
  isLast: boolean;
  /** The place of the highlighted entry, counted from this block's first. */
  found: number;
  after(line: LogLine): ComponentChildren;
}

/** A block of the log. Out of sight it is an empty box of its last height, or of an estimated one. */
class Block extends Component<BlockProps, { isNear: boolean }> {
  private readonly box = createRef<HTMLDivElement>();
  private observer: IntersectionObserver | undefined;
  private measured: number | undefined;

  override componentDidMount(): void {
    const box = this.box.current as HTMLDivElement;
    const look = (entries: IntersectionObserverEntry[]) => {
      if (box.childElementCount > 0) this.measured = box.offsetHeight || this.measured;
      this.setState({ isNear: entries.at(-1)?.isIntersecting ?? false });
    };
    this.observer = new IntersectionObserver(look, { root: box.closest("section"), rootMargin: "1000px" });
    this.observer.observe(box);
  }

  override componentWillUnmount(): void {
    this.observer?.disconnect();
  }

  override shouldComponentUpdate(
    { lines, isLast, found, after }: BlockProps,
    { isNear }: { isNear: boolean },
  ): boolean {
    return (
      found !== this.props.found ||
      lines !== this.props.lines ||
      isLast !== this.props.isLast ||
      ((isNear || isLast) && after !== this.props.after) ||
      Boolean(isNear) !== Boolean(this.state.isNear)
    );
  }

  render({ lines, isLast, found, after }: BlockProps) {
    const isShown = isLast || found in lines || this.state.isNear;
    return (
      <div ref={this.box} style={{ height: isShown ? "" : `${this.measured ?? lines.length * GUESSED_LINE_PX}px` }}>
        {isShown &&
          lines.map((line, at) => [at === found ? <Found line={line} /> : <Entry line={line} />, after(line)])}
      </div>
    );
  }
}

function Found({ line }: { line: LogLine }) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    box.current?.focus({ preventScroll: true });
    box.current?.scrollIntoView({ block: "center" });
  }, []);
  return (
    <div ref={box} class="found" tabIndex={-1}>
      <Entry line={line} />
    </div>
  );
}

/** A pane that stays at its end as it grows, unless the reader has scrolled up, or `follows` is false. */
export function AutoScroll({
  label,
  class: name,
  follows = true,
  children,
}: {
  label: string;
  class: string;
  follows?: boolean;
  children: ComponentChildren;
}) {
  const box = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (!follows) return undefined;
    const pane = box.current as HTMLElement;
    let [isTrailing, lastTop] = [true, 0];
    const onScroll = () => {
      const isAtEnd = pane.scrollHeight - pane.scrollTop - pane.clientHeight < NEAR_END_PX;
      // The pane's growth also leaves it short of the end, but only the reader moves it up.
      if (isAtEnd || pane.scrollTop < lastTop) isTrailing = isAtEnd;
      lastTop = pane.scrollTop;
    };
    const observer = new ResizeObserver(() => {
      onScroll();
      if (isTrailing) pane.scrollTop = pane.scrollHeight;
      lastTop = pane.scrollTop;
    });
    for (const element of [pane, pane.firstElementChild as Element]) observer.observe(element);
    pane.addEventListener("scroll", onScroll, { passive: true });
    return () => {
      observer.disconnect();
      pane.removeEventListener("scroll", onScroll);
    };
  }, [follows]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: A pane has to take the focus to be scrolled by keys.
    <section ref={box} class={`pane ${name}`} aria-label={label} tabIndex={0}>
      <div>{children}</div>
    </section>
  );
}
