import { clip, formatDuration, oneLine } from "@roslin/base";
import { describeEffect, type JournalEvent, type ToolDefinition } from "@roslin/protocol";
import { withoutConsent } from "../approval/consent.ts";
import { type Clone, done, intend } from "../clone.ts";
import { unlessHushed } from "../interruptions.ts";
import { byReference } from "../mail.ts";
import { describeAction } from "../memories.ts";

/** The tools of the user's modules, functions and MCP servers. A clone that has none asks its worker nothing. */
export async function addedTools({ assignment, equipment }: Clone): Promise<ToolDefinition[]> {
  const { modules, functions, mcp } = assignment.spec.tools;
  return modules.length + functions.length + Object.keys(mcp).length === 0 ? [] : equipment("addedTools", null);
}

export async function callAdded(clone: Clone, name: string, input: Record<string, unknown>): Promise<JournalEvent> {
  const { state } = clone.journal;
  const given = JSON.stringify(input);
  const instead = await withoutConsent(
    clone,
    { action: `call ${name}`, text: JSON.stringify(input, null, 2) },
    `${name} ${JSON.stringify(given)}`,
  );
  if (instead) return instead;

  const call = `${name} ${given}`;
  const what = describeEffect(call);
  const isRepeat = state.intent !== null || state.unrecorded.some((effect) => effect.what === what);
  const { id } = intend(clone, null, call);
  await clone.sandbox("logEffect", { id, what });
  if (!isRepeat) clone.log({ type: "tool", msg: `${name} ${oneLine(given, 200)}`, fields: { tool: name } });
  const result = await unlessHushed(
    clone,
    clone.equipment("callAdded", { id, name, input, state: state.toolStates.get(name), isRepeat }),
  );
  const text = clone.prompts.render(`calls#${result.type}`, {
    ...result,
    name,
    limit: formatDuration(clone.assignment.limits.toolTimeMs),
  });
  clone.log({ type: "output", level: result.type === "returned" ? "info" : "warn", msg: clip(text, 8000) });
  const shown = await byReference(clone, `result-${id}.txt`, text);
  if (result.type !== "returned") return done(shown);
  return done(shown, {
    kind: "extension_returned",
    action: describeAction(clone, "call", { name, given }),
    toolState: result.state === undefined ? undefined : { name, state: result.state },
  });
}
