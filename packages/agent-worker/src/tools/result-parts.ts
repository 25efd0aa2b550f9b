import { createHash } from "node:crypto";
import type { Redactor } from "@roslin/base";
import type { ResultPart, SavedFile } from "@roslin/protocol";

/** Any further images of one result are only saved, for the model to read if it wants to. */
const MAX_IMAGES = 10;

interface Dependencies {
  redactor: Redactor;
  /** Saves base64 as a file that the clone can read, and returns its path. */
  save(name: string, data: string): Promise<string>;
  signal: AbortSignal;
}

/**
 * Readies an MCP server's result for its clone. Texts are masked. Files go straight to the sandbox, so that the
 * clone's process never holds one, and those that are images are also prepared for the model.
 */
export async function deliverParts(
  parts: ResultPart[],
  { redactor, save, signal }: Dependencies,
): Promise<ResultPart<SavedFile>[]> {
  const { imageFormatOf, prepareImage } = await import("@roslin/images");
  const delivered: ResultPart<SavedFile>[] = [];
  let images = 0;
  for (const part of parts) {
    if (part.type !== "file") {
      delivered.push(redactor.deep(part));
      continue;
    }
    const { data, ...labels } = part;
    const bytes = Buffer.from(data, "base64");
    const format = imageFormatOf(bytes);
    // Named by its content, so that the loop detector sees the same file as the same result.
    const name = `file-${createHash("sha256").update(bytes).digest("hex").slice(0, 12)}${format ? `.${format}` : ""}`;
    const hasSecret = redactor.foundIn(bytes.toString("latin1")).length > 0;
    const isImage = format !== undefined || /^image\/(?!svg)/.test(part.mimeType ?? "");
    delivered.push({
      ...redactor.deep(labels),
      path: hasSecret ? null : await save(name, data),
      image: isImage && images++ < MAX_IMAGES ? await prepareImage(bytes, signal) : undefined,
    });
  }
  return delivered;
}
