import { Readability } from "@mozilla/readability";
import Turndown from "turndown";
import { parseDocument, textOf } from "../dom.ts";
import type { Article } from "./read.ts";

const UNREADABLE = "script, style, noscript, template, svg, iframe, object, canvas, title, [hidden]";
/** With less text than this, a page that has scripts is probably an empty frame that they fill. */
const BARE_CHARS = 200;
/** An article that is a smaller share of the page's text than this is probably the wrong part of it. */
const ARTICLE_SHARE = 0.3;
const MAX_OTHER_LINKS = 60;

/** The main text of a page, with its links made absolute, followed by the links that lay outside it. */
export function toMarkdown(html: string, url: string): Article {
  // Wrapped, because this parser does not supply the elements that HTML lets a page leave out.
  const document = parseDocument(
    `<html><body>${html.replace(/<\/?(html|head|body)\b[^>]{0,2000}>|<!doctype[^>]{0,200}>/gi, "")}</body></html>`,
  );
  const title = textOf(document.querySelector("title"));
  const hasScripts = document.querySelector("script") !== null;
  for (const element of document.querySelectorAll(UNREADABLE)) element.remove();
  const links = absoluteLinks(document, url);
  const body = document.querySelector("body");
  const [whole, length] = [body?.innerHTML ?? "", textOf(body).length];

  const article = new Readability(document, { keepClasses: true }).parse();
  const isMainPart = (article?.textContent?.replace(/\s+/g, " ").length ?? 0) >= length * ARTICLE_SHARE;
  const main = converter().turndown((isMainPart && article?.content) || whole);
  const others = [...links].filter(([href]) => !main.includes(`(${href})`)).slice(0, MAX_OTHER_LINKS);
  const text = [
    main,
    others.length > 0 ? "---" : "",
    others.map(([href, words]) => `- [${words}](${href})`).join("\n"),
  ];
  return { title, text: text.filter(Boolean).join("\n\n"), needsScripts: hasScripts && length < BARE_CHARS };
}

/** Returns the text of each link that leads to another page. Any other link is left with no target. */
function absoluteLinks(document: Document, url: string): Map<string, string> {
  const resolve = (href: string | null | undefined, base: string) =>
    href && URL.canParse(href, base) ? new URL(href, base).href : "";
  const base = resolve(document.querySelector("base[href]")?.getAttribute("href"), url) || url;
  const links = new Map<string, string>();
  for (const anchor of document.querySelectorAll("a[href]")) {
    const typed = anchor.getAttribute("href");
    const href = resolve(typed, base).replaceAll("(", "%28").replaceAll(")", "%29");
    const isPage = /^(https?|mailto):/.test(href) && !typed?.startsWith("#");
    anchor.setAttribute("href", isPage ? href : "");
    if (isPage && textOf(anchor) && !links.has(href)) links.set(href, textOf(anchor).slice(0, 80));
  }
  return links;
}

function converter(): Turndown {
  const turndown = new Turndown({ headingStyle: "atx", codeBlockStyle: "fenced", bulletListMarker: "-" });
  const inCell = (text: string) =>
    text
      .trim()
      .replace(/\s*\n\s*/g, " ")
      .replaceAll("|", "\\|");
  // A model reads the text as it stands, so backslashes before its punctuation would only mislead.
  turndown.escape = (text) => text;
  return turndown
    .addRule("image", { filter: "img", replacement: (_content, node) => node.getAttribute("alt") ?? "" })
    .addRule("link", {
      filter: "a",
      replacement(content, node) {
        const href = node.getAttribute("href");
        return href && content.trim() ? `[${content.trim().replace(/\s+/g, " ")}](${href})` : content;
      },
    })
    .addRule("code", {
      filter: "pre",
      replacement: (_content, node) => `\n\n\`\`\`\n${node.textContent?.trimEnd()}\n\`\`\`\n\n`,
    })
    .addRule("cell", { filter: ["th", "td"], replacement: (content) => ` ${inCell(content)} |` })
    .addRule("row", { filter: "tr", replacement: (content) => `|${content}\n` })
    .addRule("rows", { filter: ["thead", "tbody", "tfoot"], replacement: (content) => content })
    .addRule("table", {
      filter: "table",
      replacement(content) {
        const [head = "", ...rows] = content.trim().split(/\n+/);
        return `\n\n${[head, head.replace(/(?:\\\||[^|])+/g, "---"), ...rows].join("\n")}\n\n`;
      },
    });
}
