import { isIP } from "node:net";
import { isName, NAME_RULE, SEARCH_PROVIDERS, type WebSpec } from "@roslin/protocol";
import * as z from "zod";
import { hinted } from "./hints.ts";
import { oneOf, scalar, text, url } from "./scalars.ts";
import { defined, list, section } from "./shapes.ts";

// The shapes of `memory`, `web` and `mcp`.

const MODES = ["private", "shared", "off"] as const;

export const memory = hinted(
  z.preprocess(
    (typed) => (typeof typed === "string" ? { mode: typed.replace(/^(no|none|false)$/i, "off") } : typed),
    section({
      mode: oneOf("private, shared, off or {namespace: NAME}", MODES),
      namespace: text.refine(isName, `A namespace's name is ${NAME_RULE}.`),
    }),
  ),
  (whole) => ({ anyOf: [{ enum: MODES }, whole] }),
);

/** As the guard compares them: a range, or a host in the form that a URL has it, with its port if one was given. */
const host = scalar('a host, as "localhost:3000" or "*.example.org", a range, as "10.0.0.0/8", or "*"', (typed) => {
  const [address = "", bits] = typed.split("/");
  if (
    typed === "*" ||
    (isIP(address) && /^\d{1,3}$/.test(bits ?? "") && Number(bits) <= (isIP(address) === 4 ? 32 : 128))
  )
    return typed;
  const bare = isIP(typed) === 6 ? `[${typed}]` : typed.replace(/^https?:\/\//i, "").replace(/\/$/, "");
  if (/[/@?#\s]/.test(bare) || !URL.canParse(`http://${bare}`)) return undefined;
  return new URL(`http://${bare}`).hostname.replace(/\.$/, "") + (/:\d+$/.exec(bare)?.[0] ?? "");
});

export const web = section({
  search: oneOf("a search service", SEARCH_PROVIDERS),
  search_url: url,
  allow: list(host),
  only: list(host),
}).transform(({ search_url, ...rest }): WebSpec => defined({ ...rest, searchUrl: search_url }));

/** The servers, or the path of a file that has them. It is checked once that is known. */
export const mcp = hinted(z.unknown(), { type: ["string", "object"] });
