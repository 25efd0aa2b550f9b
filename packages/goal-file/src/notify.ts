import { resolve } from "node:path";
import { RoslinError } from "@roslin/base";
import type { NotifyTarget } from "@roslin/protocol";
import { type Env, NOTIFY_VARIABLE } from "@roslin/system";
import { parse } from "yaml";
import * as z from "zod";
import { hinted } from "./hints.ts";
import { type NotifyOption, type Overrides, readOverride } from "./overrides.ts";
import { text } from "./scalars.ts";
import { variables } from "./schema.ts";
import { list, scalarOr, section } from "./shapes.ts";

const MAX_TARGETS = 20;

/** No error quotes it, since it is a secret. */
const webhook = z.string().transform((typed, context): NotifyTarget | null => {
  const url = typed.trim();
  if (/^(none|off)$/i.test(url)) return null;
  if (/^https?:\/\/\S+$/i.test(url) && URL.canParse(url)) return { url };
  context.addIssue({ code: "custom", message: 'Expected an http or https URL, {command: …}, or "none".' });
  return z.NEVER;
});

const command = section({ command: text, env: variables }).transform(({ command, env = {} }, context): NotifyTarget => {
  if (command?.trim()) return { command, env };
  context.addIssue({ code: "custom", message: 'Expected a "command", which gets each notification on its input.' });
  return z.NEVER;
});

const target = hinted(scalarOr(webhook, command), {
  anyOf: [
    { type: "string" },
    {
      type: "object",
      properties: { command: { type: "string" }, env: { type: "object" } },
      required: ["command"],
      additionalProperties: false,
    },
  ],
});

export const notify = list(target)
  .transform((targets) => targets.flatMap((each) => each ?? []))
  .refine(({ length }) => length <= MAX_TARGETS, `There can be up to ${MAX_TARGETS} targets.`);

/** Gives each command the folder that it starts in. */
export function startingIn(cwd: string | undefined, targets: NotifyTarget[] | undefined): NotifyTarget[] | undefined {
  return targets?.map((each) => ("command" in each ? { ...each, cwd } : each));
}

/** A flag or a variable holds URLs, or one `{command: …}` as a goal file would. */
export function readNotifyFlag(typed: Overrides["notify"], cwd: string | undefined, flag = "--notify") {
  const split = (each: NotifyOption): unknown => {
    if (typeof each !== "string") return each;
    if (!each.trim().startsWith("{")) return each.split(/[\s,]*\s[\s,]*|,(?=https?:)/i).filter(Boolean);
    try {
      return parse(each, { schema: "failsafe", logLevel: "error" });
    } catch {
      throw new RoslinError("bad_input", `${flag}: That is no {command: …}. Put the command in quotes.`);
    }
  };
  return startingIn(cwd, readOverride(flag, notify, typed === undefined ? typed : [typed].flat().flatMap(split)));
}

export function notifyOfEnvironment({ env, cwd }: { env: Env; cwd: string }): NotifyTarget[] | undefined {
  return readNotifyFlag(env[NOTIFY_VARIABLE]?.trim() || undefined, cwd, NOTIFY_VARIABLE);
}

/** The paths that the commands may run. They run outside any sandbox, so no clone may change them. */
export function scriptsOf(targets: NotifyTarget[]): string[] {
  return targets.flatMap((target) =>
    ("command" in target ? target.command.split(/[;&|\n]+/) : []).flatMap((part) => {
      const [program = "", ...args] = part.replace(/["']/g, "").trim().split(/\s+/);
      const scripts = args.filter((word) => /\.([cm]?[jt]s|py|rb|sh|php|pl)$/.test(word));
      const folder = ("cwd" in target && target.cwd) || "/";
      return [...(program.includes("/") ? [program] : []), ...scripts].map((word) => resolve(folder, word));
    }),
  );
}
