import { clip, formatDuration, oneLine } from "@roslin/base";
import {
  describeEffect,
  type ExtensionResult,
  type JournalEvent,
  type SavedFile,
  type ToolDefinition,
} from "@roslin/protocol";
import { inlineOrAttach } from "../attachments.ts";
import { type Clone, done, intend } from "../clone.ts";
import { showImage, withImages } from "../images.ts";
import { cancelOnStop } from "../interruptions.ts";
import { describeAction } from "../memories.ts";
import type { Tool } from "./tool.ts";

/** The tools of the user's modules, functions and MCP servers. A clone that has none asks its worker nothing. */
export async function extensionsOf({ assignment, worker }: Clone): Promise<ToolDefinition[]> {
  const { modules, functions, mcp } = assignment.spec.tools;
  return modules.length + functions.length + Object.keys(mcp).length === 0 ? [] : worker("extensionTools", null);
}

/** An extension, in the form of a built-in tool. Its own process validates the input. */
export function extensionTool(name: string): Pick<Tool, "propose" | "run"> {
  return {
    propose: (_, input) => ({
      action: `call ${name}`,
      text: JSON.stringify(input, null, 2),
      command: `${name} ${JSON.stringify(JSON.stringify(input))}`,
    }),
    run: (clone, input) => callExtension(clone, name, input),
  };
}

async function callExtension(clone: Clone, name: string, input: Record<string, unknown>): Promise<JournalEvent> {
  const { state } = clone.journal;
  const given = JSON.stringify(input);
  const call = `${name} ${given}`;
  const what = describeEffect(call);
  const isRepeat = state.intent !== null || state.unrecorded.some((effect) => effect.what === what);
  const { id } = intend(clone, null, call);
  await clone.sandbox("logEffect", { id, what });
  if (!isRepeat) clone.log({ type: "tool", msg: `${name} ${oneLine(given, 200)}`, fields: { tool: name } });
  const answer = await cancelOnStop(
    clone,
    clone.worker("callExtension", { id, name, input, state: state.toolStates.get(name), isRepeat }),
  );
  const { result, images } = answer.type === "answered" ? joinParts(clone, answer) : { result: answer, images: [] };
  const limit = formatDuration(clone.assignment.limits.toolTimeMs);
  const text = clone.prompts.render(`calls#${result.type}`, { ...result, name, limit });
  clone.log({ type: "output", level: result.type === "returned" ? "info" : "warn", msg: clip(text, 8000) });
  const shown = await inlineOrAttach(clone, `result-${id}.txt`, text);
  if (result.type !== "returned") return withImages(done(shown), images);
  const event = done(shown, {
    kind: "extension_returned",
    action: describeAction(clone, "call", { name, given }),
    toolState: result.state === undefined ? undefined : { name, state: result.state },
  });
  return withImages(event, images);
}

/** An MCP server's result as one text and its images. The text marks the place of each image. */
function joinParts(clone: Clone, { parts, isError }: ExtensionResult<SavedFile> & { type: "answered" }) {
  const shown = parts.flatMap((part) => [
    { text: clone.prompts.render(`calls#${part.type}`, part), images: [] },
    ...(part.type === "file" && part.image ? [showImage(clone, part.image)] : []),
  ]);
  const text = shown.map(({ text }) => text).join("\n");
  const result: ExtensionResult = isError ? { type: "threw", message: text } : { type: "returned", text };
  return { result, images: shown.flatMap(({ images }) => images) };
}
