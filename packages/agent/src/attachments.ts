import { headOf } from "@roslin/base";
import { INLINE_CHARS } from "@roslin/protocol";
import { type Clone, fitToModel, scaleToModel } from "./clone.ts";

/** Returns a short text as it is. A long one is saved in the sandbox as `name`, and its start and path are returned. */
export async function inlineOrAttach(clone: Clone, name: string, text: string): Promise<string> {
  if (text.length <= scaleToModel(clone, INLINE_CHARS)) return text;
  const { path } = await clone.sandbox("attach", { name, text });
  return clone.prompts.render("mail#attached", {
    start: headOf(text, fitToModel(clone, INLINE_CHARS) / 4),
    length: text.length,
    path,
  });
}
