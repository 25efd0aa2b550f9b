import { clip, formatDuration, oneLine } from "@roslin/base";
import { describeEffect, type ExtensionResult, type JournalEvent, type ToolDefinition } from "@roslin/protocol";
import { type Clone, done, intend } from "../clone.ts";
import { cancelOnStop } from "../interruptions.ts";
import { inlineOrAttach } from "../mail.ts";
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
  const result = answer.type === "answered" ? await joinParts(clone, id, answer) : answer;
  const limit = formatDuration(clone.assignment.limits.toolTimeMs);
  const text = clone.prompts.render(`calls#${result.type}`, { ...result, name, limit });
  clone.log({ type: "output", level: result.type === "returned" ? "info" : "warn", msg: clip(text, 8000) });
  const shown = await inlineOrAttach(clone, `result-${id}.txt`, text);
  if (result.type !== "returned") return done(shown);
  return done(shown, {
    kind: "extension_returned",
    action: describeAction(clone, "call", { name, given }),
    toolState: result.state === undefined ? undefined : { name, state: result.state },
  });
}

/** An MCP server's result as one text. Its binary files are saved in the sandbox, and the text says where. */
async function joinParts(
  clone: Clone,
  id: string,
  { parts, isError }: ExtensionResult & { type: "answered" },
): Promise<ExtensionResult> {
  const texts: string[] = [];
  for (const [at, part] of parts.entries()) {
    const saved =
      part.type === "file" &&
      (await clone.sandbox("attach", { name: `result-${id}-${at + 1}`, text: part.data, encoding: "base64" }));
    texts.push(clone.prompts.render(`calls#${part.type}`, { ...part, ...saved }));
  }
  const text = texts.join("\n");
  return isError ? { type: "threw", message: text } : { type: "returned", text };
}
