import type { Output } from "@roslin/protocol";
import type { Clone } from "./clone.ts";

/** About 4,000 tokens, so that a small model can take one. */
const CHUNK_CHARS = 16_000;

/** Has the model digest a command's whole output: chunk by chunk, then the digests. Null if it could not. */
export async function summarizeOutput(clone: Clone, { file, tail }: Output): Promise<string | null> {
  if (file === null) return null;
  let digests: string[] = [];
  for (let offset: number | null = 0; offset !== null; ) {
    const chunk: { text: string; next: number | null } = await clone.sandbox("excerpt", {
      file,
      offset,
      bytes: CHUNK_CHARS,
    });
    const digest = await ask(clone, "chunk", chunk.text);
    if (digest === null) return null;
    digests.push(digest);
    offset = chunk.next;
  }
  while (digests.length > 1) {
    const merged: string[] = [];
    for (const group of groups(digests)) {
      const digest = await ask(clone, "merge", group.join("\n\n"));
      if (digest === null) return null;
      merged.push(digest);
    }
    digests = merged;
  }
  return clone.voice.say("summary#result", {
    summary: digests[0],
    file,
    lastLines: tail.split("\n").slice(-5).join("\n"),
  });
}

/** A group takes at least two, so that every pass leaves fewer, however long the model makes them. */
function groups(digests: string[]): string[][] {
  const all: string[][] = [];
  for (const digest of digests) {
    const open = all.at(-1);
    if (open && (open.length < 2 || open.join().length + digest.length <= CHUNK_CHARS)) open.push(digest);
    else all.push([digest]);
  }
  return all;
}

async function ask({ model, voice, brief }: Clone, section: "chunk" | "merge", text: string): Promise<string | null> {
  const system = voice.say("summary#system", brief.spec);
  const message = { role: "user" as const, text: voice.say(`summary#${section}`, { text }) };
  const thought = await model?.({ system, messages: [message], tools: [] }, null);
  return (thought?.type === "reply" && thought.reply.message.text.trim()) || null;
}
