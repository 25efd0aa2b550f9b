import { readdir } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { homedir } from "node:os";
import {
  type Client,
  type GoalPreview,
  previewGoal,
  Redactor,
  RoslinError,
  type StartOptions,
  secretsIn,
  toFailure,
} from "@roslin/client";
import * as z from "zod";
import type { Folder, StartForm } from "../api.ts";
import { readBody } from "./body.ts";

const MAX_SUGGESTED_FILES = 100;

export async function describeFolder({ context: { cwd } }: Client): Promise<Folder> {
  const files = (await readdir(cwd)).filter((name) => /^[^.].*\.ya?ml$/.test(name));
  return { path: cwd, files: files.sort().slice(0, MAX_SUGGESTED_FILES) };
}

export async function preview(client: Client, request: IncomingMessage): Promise<GoalPreview> {
  const { goal, options } = readForm(client, await readBody(request, formShape()));
  return masked(client, async () => previewGoal(client.context, goal, options));
}

/** Starts a detached swarm, but only the one whose preview has `digest`: a clone can edit a goal file at any time. */
export async function start(client: Client, request: IncomingMessage): Promise<{ swarm: string }> {
  const { digest, ...form } = await readBody(request, formShape().extend({ digest: z.string() }));
  const { goal, options } = readForm(client, form);
  return masked(client, async () => {
    if (previewGoal(client.context, goal, options).digest !== digest)
      throw new RoslinError("conflict", "The goal has changed since you reviewed it. Review it again.");
    return { swarm: (await client.start(goal, { ...options, detach: true })).name };
  });
}

function formShape() {
  const text = z.string();
  const fields = { goal: text, workspace: text, check: text, name: text, model: text, vars: text, limits: text };
  return z.object({ source: z.literal(["words", "file"]), ...fields });
}

function readForm({ context: { env } }: Client, form: StartForm) {
  const given = (text: string) => text.trim() || undefined;
  // No shell stands between the form and Roslin to do this.
  const path = (text: string) => given(text)?.replace(/^~(?=\/|$)/, () => env.HOME ?? homedir());
  const options: StartOptions = {
    workspace: path(form.workspace),
    check: given(form.check),
    name: given(form.name),
    model: given(form.model),
    vars: readPairs("Variables", form.vars),
    limits: readPairs("Limits", form.limits),
  };
  if (form.source === "words") return { goal: form.goal, options };
  const file = path(form.goal);
  if (file === undefined) throw new RoslinError("bad_input", "Name a goal file. `roslin init` writes one.");
  return { goal: { file }, options };
}

function readPairs(field: string, text: string): Record<string, string> | undefined {
  const pairs = text.split("\n").flatMap((line, at): [string, string][] => {
    if (line.trim() === "") return [];
    const [, key, value = ""] = /^\s*([^=\s]+)\s*=(.*)$/.exec(line) ?? [];
    if (key === undefined) throw new RoslinError("bad_input", `${field}, line ${at + 1}: write it as KEY=VALUE.`);
    return [[key, value.trim()]];
  });
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

/** Errors and warnings quote lines of whatever file was named, and that may be a `.env`. */
async function masked<T>({ context: { env } }: Client, work: () => Promise<T>): Promise<T> {
  const redactor = new Redactor(secretsIn(env));
  try {
    return redactor.deep(await work());
  } catch (error) {
    const { code, message } = toFailure(error);
    throw new RoslinError(code, redactor.text(message), { cause: error });
  }
}
