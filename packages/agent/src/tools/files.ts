import type { FileAction } from "@roslin/protocol";
import * as z from "zod/mini";
import { withoutConsent } from "../approval/consent.ts";
import { type Clone, done, fitted, intend } from "../clone.ts";
import { defineTool } from "./tool.ts";

const READ_CHARS = 24_000;

export const read = defineTool({
  name: "read",
  input: z.object({ path: z.string(), line: z.optional(z.number()) }),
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
  const { action, path } = file;
  if (file.action !== "read") {
    const text = file.action === "write" ? file.content : `${marked("-", file.old)}\n${marked("+", file.new)}`;
    const instead = await withoutConsent(
      clone,
      { action: `${action} ${path}`, text },
      `${action} ${JSON.stringify(path)}`,
    );
    if (instead) return instead;
  }
  const { id } = await intend(clone);
  clone.log({ type: "tool", msg: `${action} ${path}`, fields: { tool: action, path } });
  const result = await clone.sandbox("file", { id, file });
  const text = clone.voice.say(`files#${result.state === "refused" ? result.why : result.state}`, { path, ...result });
  if (result.state !== "read" && result.state !== "written") clone.log({ type: "notice", level: "warn", msg: text });
  return done(text);
}

function marked(mark: string, text: string): string {
  return `${mark} ${text.replaceAll("\n", `\n${mark} `)}`;
}
