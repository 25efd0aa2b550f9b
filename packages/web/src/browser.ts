import { isUtf8 } from "node:buffer";
import { STATUS_CODES } from "node:http";
import { messageOf, oneLine, splitAt } from "@roslin/base";
import type { Page, WebResult, WebSpec } from "@roslin/protocol";
import type { Env } from "@roslin/system";
import { findChromium, render } from "./chromium.ts";
import { withDeadline } from "./deadline.ts";
import { type Download, download } from "./download.ts";
import { Guard } from "./guard.ts";
import { read } from "./reader/read.ts";

const DOWNLOAD_MS = 30_000;

type Document = Omit<Page, "page" | "pages">;

export interface Visit {
  url: string;
  page: number;
  /** Run its scripts even if it seems readable without. */
  scripts: boolean;
  pageChars: number;
}

/** One clone's way to the web. It keeps the last document, so that its later pages are those of the same text. */
export class Browser {
  private readonly guard: Guard;
  private last: { asked: string; document: Document } | null = null;

  constructor(
    spec: WebSpec,
    private readonly env: Env,
  ) {
    this.guard = new Guard(spec);
  }

  async browse({ url, page, scripts, pageChars }: Visit, signal: AbortSignal): Promise<WebResult<Page>> {
    const typed = url.trim();
    const asked = /^[a-z][\w+.-]*:(?!\d)/i.test(typed) ? typed : `https://${typed}`;
    if (!URL.canParse(asked)) return { type: "failed", why: "that is not a URL" };
    try {
      const kept =
        page > 1 && this.last && [this.last.asked, this.last.document.url].includes(asked) ? this.last.document : null;
      const document = kept ?? (await this.open(new URL(asked), scripts, signal));
      this.last = { asked, document };
      const pages = paginate(document.text, pageChars);
      const at = Math.min(page, pages.length);
      return { type: "found", ...document, text: pages[at - 1] ?? "", page: at, pages: pages.length };
    } catch (error) {
      return { type: "failed", why: oneLine(messageOf(error), 400) };
    }
  }

  private async open(asked: URL, wantsScripts: boolean, signal: AbortSignal): Promise<Document> {
    const got = await withDeadline(DOWNLOAD_MS, signal, (limited) => download(asked, this.guard, limited));
    const { url, status, type, isCut } = got;
    const text = decode(got);
    const isHtml = text !== null && (/html/i.test(type) || (type === "" && /^\s*</.test(text)));
    const plain = { url: url.href, title: "", isCut, unscripted: null };
    if (status >= 400) {
      const said = isHtml ? "" : oneLine(text ?? "", 200);
      throw new Error(`the server answered ${status} ${STATUS_CODES[status] ?? ""}${said && `: ${said}`}`);
    }
    if (text === null) throw new Error(`it is ${type.split(";")[0] || "binary"}, and not text`);
    if (!isHtml) return { ...plain, text };

    const { needsScripts, ...reading } = await read(text, url, signal);
    if (!needsScripts && !wantsScripts) return { ...plain, ...reading };
    try {
      const program = findChromium(this.env);
      if (!program) throw new Error("Chromium is not installed");
      const { title, text } = await read(await render(program, url, this.guard, this.env, signal), url, signal);
      return { ...plain, title, text };
    } catch (error) {
      return { ...plain, ...reading, unscripted: messageOf(error) };
    }
  }
}

/** By its byte-order mark, its header or its own declaration, in that order. Null if it is not text. */
function decode({ body, type, isCut }: Download): string | null {
  if (/^(image\/(?!svg)|audio|video|font)|pdf|zip/i.test(type)) return null;
  const mark = { efbb: "utf-8", fffe: "utf-16le", feff: "utf-16be" }[body.toString("hex", 0, 2)];
  const declared = /charset\s*=\s*["']?([\w-]+)/i;
  const named =
    mark ??
    declared.exec(type)?.[1] ??
    declared.exec(body.toString("latin1", 0, 2048).match(/<meta[^>]+charset[^>]+/i)?.[0] ?? "")?.[1];
  const guessed = isUtf8(body) || isCut ? "utf-8" : "windows-1252";
  // Without `stream`, some Node versions read Windows-1252 as Latin-1.
  const as = (encoding: string) => new TextDecoder(encoding).decode(body, { stream: true });
  let text: string;
  try {
    text = as(named ?? guessed);
  } catch {
    text = as(guessed);
  }
  return text.slice(0, 8000).includes("\0") ? null : text;
}

/** Each page ends at a paragraph or a line, where one lies in its second half. */
export function paginate(text: string, chars: number): string[] {
  return text === "" ? [""] : splitAt(["\n\n", "\n", " "], text, chars);
}
