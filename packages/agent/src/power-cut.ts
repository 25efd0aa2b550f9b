import { plural } from "@roslin/base";
import type { Effect, JournalEvent } from "@roslin/protocol";
import { inlineOrAttach } from "./attachments.ts";
import { type Clone, warn } from "./clone.ts";
import { describeResult } from "./commands.ts";

// A broker that does not flush each record can lose the end of a journal in a power cut, but the runner's log of
// effects survives. An effect that the journal still plans is answered from that log (see `intend`), and the model is
// told of the others.

export async function findUnrecorded(clone: Clone): Promise<void> {
  const effects = await clone.sandbox("effects", { after: clone.journal.state.lastEffect });
  if (effects.length === 0) return;
  clone.journal.append({ type: "effects_found", effects });
  const steps = plural(effects.length, "more step");
  warn(clone, `its journal has lost its end, as in a power cut, and the runner's log has ${steps}`);
}

export async function reportUnrecorded(clone: Clone): Promise<JournalEvent | null> {
  const { unrecorded, count } = clone.journal.state;
  if (unrecorded.length === 0) return null;
  const effects: { what: string | null; result: string }[] = [];
  for (const effect of unrecorded) effects.push({ what: effect.what, result: await describe(clone, effect) });
  const text = clone.prompts.render("turns#unrecorded", {
    effects,
    isUndone: unrecorded.some(({ isUndone }) => isUndone),
  });
  return { type: "effects_reported", note: await inlineOrAttach(clone, `unrecorded-${count}.md`, text) };
}

async function describe(clone: Clone, { result }: Effect): Promise<string> {
  if (result === null) return clone.prompts.render("commands#unknown");
  if ("output" in result) return describeResult(clone, result);
  return clone.prompts.render(`commands#${result.state === "written" ? "saved" : "unsaved"}`);
}
