import { oneLine } from "@roslin/base";
import * as z from "zod/mini";
import { optIn } from "../approval/consent.ts";
import { done, scaleToModel, warn } from "../clone.ts";
import { showAndLogImage, withImages } from "../images.ts";
import { cancelOnStop } from "../interruptions.ts";
import { defineTool } from "./tool.ts";

const PAGE_CHARS = 12_000;

const smallInput = z.object({ url: z.string(), page: z.optional(z.number()), scripts: z.optional(z.boolean()) });

export const browse = defineTool({
  name: "browse",
  input: z.extend(smallInput, { screenshot: z.optional(z.boolean()) }),
  smallInput,
  allowed: ({ assignment }) => assignment.spec.sandbox.network !== false,
  propose: (_, { url }) => optIn("browse", url),
  async run(clone, { url, page = 1, scripts = false, screenshot = false }) {
    const request = {
      url,
      page: Math.max(1, Math.floor(page)),
      scripts,
      screenshot,
      pageChars: scaleToModel(clone, PAGE_CHARS),
    };
    const msg = `browse ${oneLine(url, 300)}${page > 1 ? `, page ${page}` : ""}`;
    clone.log({ type: "tool", msg, fields: { tool: "browse" } });
    const result = await cancelOnStop(clone, clone.worker("browse", request));
    if (result.type === "image") {
      const { text, images } = showAndLogImage(clone, result.image);
      return withImages(done(clone.prompts.render("tools/browse#image", { url: result.url, text })), images);
    }
    if (result.type === "failed") warn(clone, `it could not be read: ${result.why}`);
    const next = result.type === "found" && result.page < result.pages && result.page + 1;
    return done(clone.prompts.render(`tools/browse#${result.type}`, { ...result, next }));
  },
});
