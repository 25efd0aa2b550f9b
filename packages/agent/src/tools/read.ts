import type { FileRead } from "@roslin/protocol";
import * as z from "zod/mini";
import { optIn } from "../approval/consent.ts";
import { done, hasSmallModel, scaleToModel } from "../clone.ts";
import { actOnFile, spellings } from "../files.ts";
import { withImages } from "../images.ts";
import { defineTool } from "./tool.ts";

const READ_CHARS = 24_000;

const smallInput = z.object({ path: z.string(), line: z.optional(z.number()) });

export const read = defineTool({
  name: "read",
  input: z.extend(smallInput, { lines: z.optional(z.number()), column: z.optional(z.number()) }),
  smallInput,
  propose: (_, { path }) => optIn("read", ...spellings(path)),
  async run(clone, { path, line = 1, lines = 0, column = 1 }) {
    const detailed = !hasSmallModel(clone);
    if (detailed && line < 0) return done(clone.prompts.render("tools/read#negative"));
    const file: FileRead = {
      action: "read",
      path,
      firstLine: toOrdinal(line),
      column: toOrdinal(column),
      ...(lines >= 1 && { lineCount: toOrdinal(lines) }),
      maxChars: scaleToModel(clone, READ_CHARS),
      detailed,
    };
    const { result, text, images } = await actOnFile(clone, file);
    if (images) return withImages(done(text), images);
    if (result.state !== "read" || !detailed) return done(text);
    return done(text, { kind: "plain", lines: { first: file.firstLine, next: result.nextLine } });
  },
});

function toOrdinal(given: number): number {
  return Math.min(Math.max(1, Math.floor(given)), Number.MAX_SAFE_INTEGER);
}
