import { parseHTML } from "linkedom";

export function parseDocument(html: string): Document {
  return parseHTML(html).document;
}

export function textOf(element: Element | null): string {
  return element?.textContent?.replace(/\s+/g, " ").trim() ?? "";
}
