import { grouped } from "@roslin/client/display";
import { Button } from "./button.tsx";

/** Turns the pages of `total` things, of which up to `size` are shown, from number `from` on. */
export function Pager(props: { from: number; size: number; total: number; turnTo(from: number): void }) {
  const { from, size, total, turnTo } = props;
  if (total <= size) return null;
  return (
    <nav class="toolbar" aria-label="Pages">
      <Button isDisabled={from === 0} onClick={() => turnTo(from - size)}>
        Previous
      </Button>
      {`${grouped(from + 1)} to ${grouped(Math.min(total, from + size))} of ${grouped(total)}`}
      <Button isDisabled={from + size >= total} onClick={() => turnTo(from + size)}>
        Next
      </Button>
    </nav>
  );
}
