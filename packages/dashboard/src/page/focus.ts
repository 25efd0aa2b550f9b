/**
 * A browser drops the focus when its element is moved or removed. This gives it back to an element that was only moved,
 * and otherwise to the view's heading, where no key sets off an action.
 */
export function keepFocus(): void {
  let last: HTMLElement | null = null;
  addEventListener("focusin", ({ target }) => {
    last = target instanceof HTMLElement ? target : null;
  });
  // A click on the background takes the focus away on purpose.
  addEventListener("pointerdown", ({ target }) => {
    if (!last?.contains(target as Node)) last = null;
  });
  new MutationObserver(() => {
    if (!last || document.activeElement !== document.body) return;
    last.focus({ preventScroll: true });
    if (document.activeElement !== document.body) return;
    const heading = document.querySelector("h1");
    heading?.setAttribute("tabindex", "-1");
    heading?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
