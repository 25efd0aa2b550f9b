import type { Output } from "@roslin/protocol";
import type { Clone } from "./clone.ts";
import { digest } from "./digest.ts";

const CHUNK_BYTES = 16_000;

/** Has a model digest a command's whole output: chunk by chunk, then the digests. Null if it could not. */
export async function summarizeOutput(clone: Clone, { file, tail }: Output): Promise<string | null> {
  if (file === null) return null;
  const digests: string[] = [];
  for (let offset: number | null = 0; offset !== null; ) {
    const chunk: { text: string; next: number | null } = await clone.sandbox("excerpt", {
      file,
      offset,
      bytes: CHUNK_BYTES,
    });
    const part = await digest(clone, "output", chunk.text);
    if (typeof part !== "string") return null;
    digests.push(part);
    offset = chunk.next;
  }
  const summary = digests.length > 1 ? await digest(clone, "output", digests.join("\n\n"), "merge") : digests[0];
  if (typeof summary !== "string") return null;
  return clone.prompts.render("summary#result", { summary, file, lastLines: tail.split("\n").slice(-5).join("\n") });
}
