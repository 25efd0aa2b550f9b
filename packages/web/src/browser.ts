import { isUtf8 } from "node:buffer";
import { STATUS_CODES } from "node:http";
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import { messageOf, oneLine, splitAt } from "@roslin/base";
import { imageFormatOf, prepareImage } from "@roslin/images";
import { Dialer, Guard, sandboxPolicy } from "@roslin/network";
import type { HostLists, Page, WebImage, WebResult, WebSpec } from "@roslin/protocol";
import type { Env } from "@roslin/system";
import sniffEncoding from "html-encoding-sniffer";
import { render, takeScreenshot } from "./chromium.ts";
import { withDeadline } from "./deadline.ts";
import { type Download, download } from "./download.ts";
import { read } from "./reader/read.ts";

const DOWNLOAD_MS = 30_000;

type Document = Omit<Page, "page" | "pages">;

export interface BrowseRequest {
  url: string;
  page: number;
  /** Whether to run the page's scripts even if it seems readable without them. */
  scripts: boolean;
  screenshot: boolean;
  pageChars: number;
}

/** Fetches web pages for one clone. It keeps the last document, so that all its pages come from the same text. */
export class Browser {
  private readonly dialer: Dialer;
  private last: { asked: string; document: Document } | null = null;

  constructor(
    spec: WebSpec,
    /** The lists of the clone's sandbox, whose `only` applies too. */
    within: HostLists,
    private readonly env: Env,
    onReached: (host: string) => void,
  ) {
    this.dialer = new Dialer(new Guard({ ...spec, setting: "web", within: sandboxPolicy(within) }), env, onReached);
  }

  async browse(request: BrowseRequest, signal: AbortSignal): Promise<WebResult<Page> | WebImage> {
    const { url, page, screenshot, pageChars } = request;
    const typed = url.trim();
    const asked = /^[a-z][\w+.-]*:(?!\d)/i.test(typed) ? typed : `https://${typed}`;
    if (!URL.canParse(asked)) return { type: "failed", why: "that is not a URL" };
    try {
      const kept =
        page > 1 && !screenshot && this.last && [this.last.asked, this.last.document.url].includes(asked)
          ? this.last.document
          : null;
      const document = kept ?? (await this.open(new URL(asked), request, signal));
      if ("image" in document) return document;
      this.last = { asked, document };
      const pages = paginate(document.text, pageChars);
      const at = Math.min(page, pages.length);
      return { type: "found", ...document, text: pages[at - 1] ?? "", page: at, pages: pages.length };
    } catch (error) {
      return { type: "failed", why: oneLine(messageOf(error), 400) };
    }
  }

  private async open(asked: URL, wants: BrowseRequest, signal: AbortSignal): Promise<Document | WebImage> {
    const response = await withDeadline(DOWNLOAD_MS, signal, (limited) => download(asked, this.dialer, limited));
    const { url, status, type, body, isCut } = response;
    const text = decode(response);
    const isHtml = text !== null && (/html/i.test(type) || (type === "" && /^\s*</.test(text)));
    const plain = { url: url.href, title: "", isCut, unscripted: null };
    if (status >= 400) {
      const detail = isHtml ? "" : oneLine(text ?? "", 200);
      throw new Error(`the server answered ${status} ${STATUS_CODES[status] ?? ""}${detail && `: ${detail}`}`);
    }
    const visit = { url, dialer: this.dialer, env: this.env, signal };
    const show = async (bytes: Buffer): Promise<WebImage> => ({
      type: "image",
      url: url.href,
      image: await prepareImage(bytes, signal),
    });
    if (imageFormatOf(body) || (text === null && /^image\//i.test(type))) return show(body);
    if (text === null) throw new Error(`it is ${type.split(";")[0] || "binary"}, and not text`);
    if (wants.screenshot) return show(await takeScreenshot(visit));
    if (!isHtml) return { ...plain, text };

    const { needsScripts, ...article } = await read(text, url, signal);
    if (!needsScripts && !wants.scripts) return { ...plain, ...article };
    try {
      const { title, text } = await read(await render(visit), url, signal);
      return { ...plain, title, text };
    } catch (error) {
      return { ...plain, ...article, unscripted: messageOf(error) };
    }
  }
}

/** Decodes a body as browsers do: by its byte-order mark, its header or its `<meta>` tag. Null if it is not text. */
function decode({ body, type, isCut }: Download): string | null {
  if (/^(image\/(?!svg)|audio|video|font)|pdf|zip/i.test(type)) return null;
  const encoding = sniffEncoding(body, {
    transportLayerEncodingLabel: /charset\s*=\s*["']?([\w-]+)/i.exec(type)?.[1],
    defaultEncoding: isCut || isUtf8(body) ? "utf-8" : "windows-1252",
  });
  const text = legacyHookDecode(body, encoding);
  return text.slice(0, 8000).includes("\0") ? null : text;
}

/** Each page ends at a paragraph or a line, where one lies in its second half. */
export function paginate(text: string, chars: number): string[] {
  return text === "" ? [""] : splitAt(["\n\n", "\n", " "], text, chars);
}
