import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import { RoslinError, SHORTEST_SECRET } from "@roslin/base";
import type { NotifyTarget } from "@roslin/protocol";
import { type Env, isWithin, NOTIFY_VARIABLE, realPathOf } from "@roslin/system";
import { parse } from "yaml";
import * as z from "zod";
import { hinted } from "./hints.ts";
import { type NotifyOption, type Overrides, readOverride } from "./overrides.ts";
import { text } from "./scalars.ts";
import { variables } from "./schema.ts";
import { list, refuse, scalarOr, section } from "./shapes.ts";

const MAX_TARGETS = 20;

/** No error quotes it, since it is a secret. */
const webhook = z.string().transform((typed, context): NotifyTarget | null => {
  const url = typed.trim();
  if (/^(none|off)$/i.test(url)) return null;
  if (/^https?:\/\/\S+$/i.test(url) && URL.canParse(url)) return { url };
  return refuse(context, 'Expected an http or https URL, {command: …}, or "none".');
});

const command = section({ command: text, env: variables }).transform(({ command, env = {} }, context): NotifyTarget => {
  if (command?.trim()) return { command, env };
  return refuse(context, 'Expected a "command", which gets each notification on its input.');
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

/**
 * Refuses a command that names a path in the workspace. It runs outside any sandbox, so a clone that changed a script
 * there, or a file that the script imports, would run its own code. A link in place of a log would let it write anywhere.
 */
export function requireOutside(workspace: string | null, targets: NotifyTarget[], env: Env): void {
  const home = env.HOME ?? homedir();
  for (const target of targets) {
    if (workspace === null || !("command" in target)) continue;
    const words = (target.command.match(/(?:"[^"]*"|'[^']*'|[^\s"';&|<>()=`])+/g) ?? []).map((word) =>
      word.replace(/["']/g, "").replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, () => home),
    );
    const paths = words.flatMap((word) => {
      const path = resolve(target.cwd ?? "/", word);
      return isAbsolute(word) || (existsSync(path) && statSync(path).isFile()) ? path : [];
    });
    const inside = paths.find((path) => isWithin(path, workspace) || isWithin(realPathOf(path), realPathOf(workspace)));
    if (inside === undefined) continue;
    const why = "A notify command runs outside any sandbox, and clones could change what it does";
    throw new RoslinError("bad_input", `${inside} is in the workspace. ${why}. Move it to another folder.`);
  }
}

/** Refuses a URL whose secret part is in a variable, since those are stored with the swarm and given to its commands. */
export function requireNotInVars(vars: Record<string, string>, targets: NotifyTarget[]): void {
  const urls = targets.flatMap((target) => ("url" in target ? target.url : []));
  const isSecretPart = (value: string) =>
    value.length >= SHORTEST_SECRET &&
    urls.some((url) => url.includes(value) && !`${new URL(url).origin}/`.includes(value));
  const [name] = Object.entries(vars).find(([, value]) => isSecretPart(value)) ?? [];
  if (name === undefined) return;
  const fix = `Export it, and write \${{ env.${name} }} under "notify", or use --notify.`;
  throw new RoslinError(
    "bad_input",
    `The variable ${name} holds a webhook's secret, and every clone can read "vars". ${fix}`,
  );
}
