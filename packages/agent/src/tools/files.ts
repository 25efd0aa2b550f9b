import type { FileAction, FileChange, FileResult, Proposal } from "@roslin/protocol";
import * as z from "zod/mini";
import { withoutConsent } from "../approval/consent.ts";
import { type Clone, done, fitted, intend } from "../clone.ts";
import { describeAction } from "../memories.ts";
import { defineTool } from "./tool.ts";

const READ_CHARS = 24_000;

export const read = defineTool({
  name: "read",
  input: z.object({ path: z.string(), line: z.optional(z.number()) }),
  subjects: ({ path }) => spellings(path),
  run: (clone, { path, line = 1 }) =>
    onFile(clone, {
      action: "read",
      path,
      firstLine: Math.max(1, Math.floor(line)),
      maxChars: fitted(clone, READ_CHARS),
    }),
});

export const write = defineTool({
  name: "write",
  input: z.object({ path: z.string(), content: z.string() }),
  run: (clone, input) => onFile(clone, { action: "write", ...input }),
});

export const edit = defineTool({
  name: "edit",
  input: z.object({ path: z.string(), old: z.string(), new: z.string() }),
  run: (clone, input) => onFile(clone, { action: "edit", ...input }),
});

async function onFile(clone: Clone, file: FileAction) {
  const instead = file.action !== "read" && (await withoutConsent(clone, ...proposalFor(file)));
  if (instead) return instead;
  const { state, text } = await actOnFile(clone, file);
  if (state !== "written" || file.action === "read") return done(text);
  return done(text, {
    kind: "executed",
    succeeded: true,
    waited: false,
    action: describeAction(clone, file.action, { ...file, change: proposalFor(file)[0].text }),
  });
}

/** What a person is shown of a change, and what the patterns of `approve` are tried on. */
export function proposalFor(file: FileChange): [Proposal, string] {
  const { action, path } = file;
  const text = file.action === "write" ? file.content : `${marked("-", file.old)}\n${marked("+", file.new)}`;
  const commands = spellings(path).map((each) => `${action} ${JSON.stringify(each)}`);
  return [{ action: `${action} ${path}`, text }, commands.join("\n")];
}

export async function actOnFile(clone: Clone, file: FileAction): Promise<{ state: FileResult["state"]; text: string }> {
  const { action, path } = file;
  const { id } = intend(clone, null, file.action === "read" ? null : file);
  const result = await clone.sandbox("file", { id, file });
  clone.log({ type: "tool", msg: `${action} ${path}`, fields: { tool: action, path, state: result.state } });
  const text = clone.prompts.render(`files#${result.state === "refused" ? result.why : result.state}`, {
    path,
    ...result,
  });
  if (result.state !== "read" && result.state !== "written") clone.log({ type: "notice", level: "warn", msg: text });
  return { state: result.state, text };
}

/** A pattern has the path as a person would write it, which may be any ending of how the model did. */
function spellings(path: string): string[] {
  const parts: string[] = [];
  for (const part of path.split("/")) {
    if (part === "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return [path, ...parts.slice(-30).map((_, at, last) => last.slice(at).join("/"))];
}

function marked(mark: string, text: string): string {
  return `${mark} ${text.replaceAll("\n", `\n${mark} `)}`;
}
