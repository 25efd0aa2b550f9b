import { parseHTML } from "linkedom";

/** The part of the DOM that is used here. The project is built without the browser's types. */
export interface Element {
  textContent: string | null;
  innerHTML: string;
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
  querySelector(selector: string): Element | null;
  querySelectorAll(selector: string): Element[];
  remove(): void;
}

export function parseDocument(html: string): Element {
  return (parseHTML(html) as unknown as { document: Element }).document;
}

export function textOf(element: Element | null): string {
  return element?.textContent?.replace(/\s+/g, " ").trim() ?? "";
}
