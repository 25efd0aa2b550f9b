import { isIP } from "node:net";
import {
  EFFORTS,
  isLabel,
  isName,
  LABEL_RULE,
  type Limits,
  type ModelProfile,
  NAME_RULE,
  OUTPUT_MODES,
  PROVIDERS,
  SANDBOX_KINDS,
  SEARCH_PROVIDERS,
  TRAITS,
  type WebSpec,
  WORKSPACE_MODES,
} from "@roslin/protocol";
import * as z from "zod";
import { hinted } from "./hints.ts";
import {
  count,
  dollars,
  duration,
  oneOf,
  port,
  positive,
  readCount,
  readDollars,
  readDuration,
  readYesOrNo,
  scalar,
  size,
  text,
  url,
  yesOrNo,
} from "./scalars.ts";
import { defined, list, map, refuse, scalarOr, section, shorthand } from "./shapes.ts";

// The schemas of the structured values in a goal file. `keys.ts` says which key takes which.

/** A limit that `none` lifts. */
function liftableLimit(wanted: string, read: (typed: string) => number | undefined) {
  return scalar(`${wanted}, or "none"`, (typed) =>
    /^(none|unlimited)$/i.test(typed) ? null : read(typed) || undefined,
  );
}

/** How long to wait for something: not at all, for a time, or for ever. */
const waitingTime = scalar('0, a time with a unit, such as 10m, or "none"', (typed) =>
  /^(none|unlimited)$/i.test(typed) ? null : /^0 ?[smh]?$/.test(typed) ? 0 : readDuration(typed),
);

const variableName = z.string().regex(/^[A-Za-z_]\w*$/, 'A variable\'s name has only letters, digits and "_".');
export const variables = map("variables", text.default(""), variableName);

const limitShape = {
  steps: count(1),
  tokens: liftableLimit("a number of tokens, such as 500k or 2M", readCount),
  usd: liftableLimit("an amount of dollars above 0, such as 2.50", readDollars),
  time: liftableLimit("a time with a unit, such as 90s, 30m or 1h30m", readDuration),
  clones: count(0),
  depth: count(0),
  parallel: count(1),
  attempts: count(1),
  repeats: liftableLimit("a whole number of 3 or more", (typed) =>
    (readCount(typed) ?? 0) >= 3 ? readCount(typed) : undefined,
  ),
  check_time: duration,
  command_time: duration,
  tool_time: duration,
  answer_time: waitingTime,
  outage_time: waitingTime,
};

export const LIMIT_NAMES = Object.keys(limitShape);

export const limits = section(limitShape).transform(
  ({ time, check_time, command_time, tool_time, answer_time, outage_time, ...rest }): Partial<Limits> =>
    defined({
      ...rest,
      timeMs: time,
      checkTimeMs: check_time,
      commandTimeMs: command_time,
      toolTimeMs: tool_time,
      answerTimeMs: answer_time,
      outageTimeMs: outage_time,
    }),
);

const price = section({ input: dollars, output: dollars, cached: dollars, cache_write: dollars }).transform(
  (typed, context) => {
    const { input, output, cached, cache_write: cacheWrite } = typed;
    if (input !== undefined && output !== undefined) return { input, output, ...defined({ cached, cacheWrite }) };
    const message = "A price needs `input` and `output`, in dollars for a million tokens.";
    return refuse(context, message);
  },
);

export const modelChoice = z.string({ error: "Expected PROVIDER/ID, or the name of a profile under `models`." });

/** A profile whose fallbacks are still names. */
export type TypedProfile = Omit<ModelProfile, "fallback"> & { fallback?: string[] };

export const effort = oneOf("an effort", EFFORTS);

const headers = map("headers", text).superRefine((all, context) => {
  for (const name of Object.keys(all).filter((each) => !/^[\w!#$%&'*+.^`|~-]+$/.test(each)))
    context.addIssue({
      code: "custom",
      path: [name],
      message: "A header's name has only letters, digits and hyphens.",
    });
});

export const profile = section({
  provider: oneOf("a provider", PROVIDERS),
  id: text,
  base_url: url,
  api_key_env: text.regex(/^[A-Z_][A-Z\d_]*$/, "Give the name of the variable that holds the key, never the key."),
  api: oneOf("one of OpenAI's protocols", ["chat", "responses"]),
  tool_calls: oneOf("a way to call tools", ["native", "text"]),
  context: count(1000),
  max_output: count(1),
  effort,
  headers,
  timeout: duration,
  params: map("parameters", z.unknown()),
  price,
  rpm: count(1),
  tpm: count(1),
  concurrency: count(1),
  fallback: list(modelChoice),
}).transform(
  ({ provider = "openai", base_url, api_key_env, max_output, tool_calls, timeout, ...rest }): TypedProfile => {
    const renamed = {
      baseUrl: base_url,
      apiKeyEnv: api_key_env,
      maxOutput: max_output,
      toolCalls: tool_calls,
      timeoutMs: timeout,
    };
    return { provider, ...defined({ ...rest, ...renamed }) };
  },
);

/** An address range, or a host as a URL spells it, with its port if it has one. The guard compares this form. */
const host = scalar('a host, as "localhost:3000" or "*.example.org", a range, as "10.0.0.0/8", or "*"', (typed) => {
  const [address = "", bits] = typed.split("/");
  if (
    typed === "*" ||
    (isIP(address) && /^\d{1,3}$/.test(bits ?? "") && Number(bits) <= (isIP(address) === 4 ? 32 : 128))
  )
    return typed;
  const bare = isIP(typed) === 6 ? `[${typed}]` : typed.replace(/^https?:\/\//i, "").replace(/\/$/, "");
  // A URL would read a port that stands alone as an address.
  if (/[/@?#\s]|^\d{1,5}$/.test(bare) || !URL.canParse(`http://${bare}`)) return undefined;
  return new URL(`http://${bare}`).hostname.replace(/\.$/, "") + (/:\d+$/.exec(bare)?.[0] ?? "");
});

const hostLists = { allow: list(host), only: list(host) };

const networkMode = scalar('yes, no, host, or a map with "allow" and "only"', (typed) =>
  /^host$/i.test(typed) ? ("host" as const) : readYesOrNo(typed),
);

const HOSTS_HINT = { type: ["string", "array"], items: { type: "string" } };

const network = hinted(scalarOr(networkMode, section(hostLists).transform(defined)), {
  anyOf: [
    { enum: [true, false, "yes", "no", "on", "off", "host"] },
    { type: "object", properties: { allow: HOSTS_HINT, only: HOSTS_HINT }, additionalProperties: false },
  ],
});

export const sandboxKind = oneOf("a kind of sandbox", ["auto", ...SANDBOX_KINDS]);

const sandboxSettings = section({
  kind: sandboxKind,
  image: text,
  network,
  memory: size,
  cpus: positive,
  processes: count(16),
  gpus: scalar('a number of GPUs, or "all"', (typed) =>
    typed === "all" ? ("all" as const) : readCount(typed) || undefined,
  ),
  env: variables,
  ports: list(port),
  keep: yesOrNo,
}).transform(({ memory, ...rest }) => defined({ ...rest, memoryBytes: memory }));

export const sandbox = shorthand("kind", sandboxSettings);
const item = hinted(z.unknown(), { type: ["string", "number", "boolean", "object"] });
export const each = shorthand(
  "items",
  section({ items: list(item), rows: text, lines: text, glob: text, from: text, key: text, only_new: yesOrNo }),
);
export const label = text.transform((typed) => typed.trim().toLowerCase()).refine(isLabel, `A label is ${LABEL_RULE}.`);
export const check = z.string({ error: 'A check is one command. Join several with "&&".' });
export const workspace = shorthand(
  "path",
  section({ path: text, mode: oneOf("a workspace mode", WORKSPACE_MODES), branch: text, check }),
);
/** A pattern of paths, as `protect` holds it: with slashes, and relative to the workspace. */
export const pathPattern = text
  .transform((typed) =>
    typed
      .trim()
      .replaceAll("\\", "/")
      .replace(/^(\.?\/)+|\/+$/g, "")
      .replace(/^\.?$/, "**"),
  )
  .refine(
    (pattern) => !/^[!~]|(^|\/)\.\.(\/|$)/.test(pattern),
    'Name paths within the workspace, as in "tests/**", with no "!" or "..".',
  );
export const result = section({ schema: z.union([text, map("a JSON Schema", z.unknown())]) });
export const output = oneOf("a way to pass on output", OUTPUT_MODES);
export const traits = section(Object.fromEntries(TRAITS.map((trait) => [trait, count(1, 5)]))).transform(defined);

/** The servers, or the path of a file that lists them. `mcp.ts` validates them. */
export const mcp = hinted(z.unknown(), { type: ["string", "object"] });

/** A value that is validated later. For editors, it is text or the named definition of the JSON Schema. */
export function textOr(definition: "clone" | "template") {
  return hinted(z.unknown(), { anyOf: [{ type: "string" }, { $ref: `#/definitions/${definition}` }] });
}

const MEMORY_MODES = ["private", "shared", "off"] as const;

export const memory = hinted(
  z.preprocess(
    (typed) => (typeof typed === "string" ? { mode: typed.replace(/^(no|none|false)$/i, "off") } : typed),
    section({
      mode: oneOf("private, shared, off or {namespace: NAME}", MEMORY_MODES),
      namespace: text.refine(isName, `A namespace's name is ${NAME_RULE}.`),
    }),
  ),
  (whole) => ({ anyOf: [{ enum: MEMORY_MODES }, whole] }),
);

const GOOGLE_IS_GONE =
  "Roslin no longer uses Google's Programmable Search, whose API ends on 2027-01-01. Use searxng, perplexity or duckduckgo.";

export const web = section({
  search: oneOf("a search service", SEARCH_PROVIDERS, new Map([["google", GOOGLE_IS_GONE]])),
  search_url: url,
  ...hostLists,
}).transform(({ search_url, ...rest }): WebSpec => defined({ ...rest, searchUrl: search_url }));
