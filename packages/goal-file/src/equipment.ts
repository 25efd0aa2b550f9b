import { isIP } from "node:net";
import { isName, NAME_RULE, SEARCH_PROVIDERS, type WebSpec } from "@roslin/protocol";
import * as z from "zod";
import { hinted } from "./hints.ts";
import type { Path } from "./problems.ts";
import { flag, oneOf, scalar, text, url } from "./scalars.ts";
import { check, defined, list, map, type Reporter, section } from "./shapes.ts";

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

const texts = map("texts", text.default(""));

/** Other programs add keys of their own to these files, which mean nothing here. */
const server = z
  .object(
    {
      type: text.optional(),
      command: text.optional(),
      args: z
        .preprocess((typed) => (typeof typed === "string" ? [typed] : typed), z.array(text.default("")))
        .optional(),
      env: texts.optional(),
      cwd: text.optional(),
      url: text.optional(),
      serverUrl: text.optional(),
      httpUrl: text.optional(),
      headers: texts.optional(),
      disabled: flag.optional(),
      tools: list(text).optional(),
    },
    { error: 'Expected a server, with "command" and "args", or with "url".' },
  )
  .transform(({ serverUrl, httpUrl, ...rest }) => ({ ...rest, url: rest.url ?? serverUrl ?? httpUrl }))
  .refine(
    ({ command, url, disabled }) => disabled || !command !== !url,
    'A server has a "command" or a "url": one of the two.',
  );

const servers = map("MCP servers by name", server);
export type TypedServers = z.output<typeof servers>;

/** The map itself, or as other programs keep it, under "mcpServers" or "servers". */
export function readServerMap(typed: unknown, path: Path, to: Reporter): TypedServers | undefined {
  const outer = Object(typed) as Record<string, object | undefined>;
  const isServer = (value: object) => "command" in Object(value) || "url" in Object(value);
  const key = ["mcpServers", "servers"].find((each) => outer[each] && !isServer(outer[each]));
  return key ? check(servers, outer[key], [...path, key], to) : check(servers, typed, path, to);
}

/** The servers, or the path of a file that has them. It is checked once that is known. */
export const mcp = hinted(z.unknown(), { type: ["string", "object"] });
