import * as z from "zod/mini";
import { optIn } from "../approval/consent.ts";
import { done, fitToModel } from "../clone.ts";
import { actOnFile, spellings } from "../files.ts";
import { defineTool } from "./tool.ts";

const READ_CHARS = 24_000;

export const read = defineTool({
  name: "read",
  input: z.object({ path: z.string(), line: z.optional(z.number()) }),
  propose: (_, { path }) => optIn("read", ...spellings(path)),
  async run(clone, { path, line = 1 }) {
    const [firstLine, maxChars] = [Math.max(1, Math.floor(line)), fitToModel(clone, READ_CHARS)];
    return done((await actOnFile(clone, { action: "read", path, firstLine, maxChars })).text);
  },
});
