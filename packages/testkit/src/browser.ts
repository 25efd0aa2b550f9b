import { which } from "@roslin/system";
import { type Browser, chromium, type Page } from "playwright-core";

/** The machine's own Chromium, which can resolve no name and so reaches nothing but loopback. */
export function openBrowser(): Promise<Browser> {
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu"];
  return chromium.launch({ executablePath: which("chromium", process.env), args });
}

/** What is wrong with a page's layout: texts and controls that cover each other, or that make it scroll sideways. */
export function layoutFaults(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const boxes: { name: string; node: Node; left: number; right: number; top: number; bottom: number }[] = [];
    const add = (node: Node, name: string, { left, right, top, bottom }: DOMRect) => {
      // Only the part counts that no box around it cuts off. The view as a whole is judged as if it were all in sight.
      for (let outer = node.parentElement; outer && !outer.matches(".view"); outer = outer.parentElement) {
        if (getComputedStyle(outer).overflow === "visible") continue;
        const edge = outer.getBoundingClientRect();
        [left, right] = [Math.max(left, edge.left), Math.min(right, edge.right)];
        [top, bottom] = [Math.max(top, edge.top), Math.min(bottom, edge.bottom)];
      }
      if (right > left && bottom > top) boxes.push({ name, node, left, right, top, bottom });
    };
    for (const element of document.body.querySelectorAll("*")) {
      if (!element.checkVisibility() || element.closest("details:not([open]) > :not(summary)")) continue;
      if (element.matches("button, input, select, textarea")) {
        add(element, element.outerHTML, element.getBoundingClientRect());
        continue;
      }
      if (element.matches("details:not([open])")) continue;
      for (const node of element.childNodes) {
        if (!(node instanceof Text) || node.data.trim() === "") continue;
        const range = document.createRange();
        range.selectNode(node);
        for (const rect of range.getClientRects()) add(node, node.data, rect);
      }
    }
    type Box = (typeof boxes)[number];
    const isInView = ({ node }: Box) => node.parentElement?.closest(".view") !== null;
    const cover = (a: Box, b: Box) =>
      a.node !== b.node &&
      isInView(a) === isInView(b) &&
      Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 &&
      Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
    return boxes.flatMap((box, at) => [
      ...(box.right > innerWidth + 1 ? [`${box.name} sticks out`] : []),
      ...boxes.slice(0, at).flatMap((other) => (cover(box, other) ? `${box.name} covers ${other.name}` : [])),
    ]);
  });
}
