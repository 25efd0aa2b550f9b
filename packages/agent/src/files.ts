import type { FileAction, FileChange, FileResult, JournalEvent } from "@roslin/protocol";
import type { ProposedStep } from "./approval/consent.ts";
import { type Clone, done, intend } from "./clone.ts";
import { withFolderGuides } from "./guidance.ts";
import { describeAction } from "./memories.ts";

/** Reads or changes a file. `text` tells the model what happened. */
export async function actOnFile(clone: Clone, file: FileAction): Promise<{ result: FileResult; text: string }> {
  const { action, path } = file;
  const { id } = intend(clone, null, file.action === "read" ? null : file);
  const result = await withFolderGuides(clone, (guides) => clone.sandbox("file", { id, file, guides }));
  const diff = result.state === "written" ? result.diff : undefined;
  clone.log({ type: "tool", msg: `${action} ${path}`, fields: { tool: action, path, state: result.state, diff } });
  const text = clone.prompts.render(`files#${sectionFor(file, result)}`, { ...file, ...result });
  if (result.state !== "read" && result.state !== "written") clone.log({ type: "notice", level: "warn", msg: text });
  return { result, text };
}

function sectionFor(file: FileAction, result: FileResult): string {
  if (result.state === "refused") return result.why;
  return result.state === "read" && result.nextColumn && file.action === "read" && file.detailed
    ? "long_line"
    : result.state;
}

/** Makes a change that the model has called for. */
export async function changeFile(clone: Clone, change: FileChange): Promise<JournalEvent> {
  const { result, text } = await actOnFile(clone, change);
  if (result.state !== "written") return done(text);
  const action = describeAction(clone, change.action, { ...change, change: describeChange(change) });
  return done(text, { kind: "executed", succeeded: true, waited: false, action });
}

export function proposeChange(change: FileChange): ProposedStep {
  const { action, path } = change;
  const commands = spellings(path).map((each) => `${action} ${JSON.stringify(each)}`);
  return { action: `${action} ${path}`, text: describeChange(change), command: commands.join("\n") };
}

/** The path and each of its endings. A pattern of `approve` may name any of them. */
export function spellings(path: string): string[] {
  const parts: string[] = [];
  for (const part of path.split("/")) {
    if (part === "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return [path, ...parts.slice(-30).map((_, at, last) => last.slice(at).join("/"))];
}

function describeChange(change: FileChange): string {
  const prefixed = (sign: string, text: string) => `${sign} ${text.replaceAll("\n", `\n${sign} `)}`;
  return change.action === "write" ? change.content : `${prefixed("-", change.old)}\n${prefixed("+", change.new)}`;
}
