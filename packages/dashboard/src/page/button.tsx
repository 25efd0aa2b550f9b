import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";

/** Whether work is under way, and a function that starts some unless other work still is. */
export function useBusy(): [isBusy: boolean, run: (work: () => unknown) => Promise<void>] {
  const [isBusy, setBusy] = useState(false);
  // A second click can come before the next render.
  const lock = useRef(false);
  const run = async (work: () => unknown) => {
    if (lock.current) return;
    lock.current = true;
    setBusy(true);
    try {
      await work();
    } finally {
      lock.current = false;
      setBusy(false);
    }
  };
  return [isBusy, run];
}

/**
 * A button that is disabled until what `onClick` returns has settled. With no `onClick`, it submits its form. It is
 * disabled with `aria-disabled`, because the `disabled` attribute would take the focus from it.
 */
export function Button(props: {
  class?: string;
  isDisabled?: boolean;
  onClick?(event: MouseEvent): unknown;
  children: ComponentChildren;
}) {
  const { onClick } = props;
  const [isBusy, run] = useBusy();
  const isDisabled = isBusy || props.isDisabled === true;
  const click = (event: MouseEvent) => {
    if (isDisabled) event.preventDefault();
    else if (onClick) void run(() => onClick(event));
  };
  return (
    <button type={onClick ? "button" : "submit"} class={props.class} aria-disabled={isDisabled} onClick={click}>
      {props.children}
    </button>
  );
}
