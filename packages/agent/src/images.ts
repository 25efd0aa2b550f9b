import type { ImagePart, ImageResult, JournalEvent } from "@roslin/protocol";
import type { Clone } from "./clone.ts";

/** `text` describes the image, or says why `images` is empty and what to do about it. */
export function showImage({ prompts }: Clone, result: ImageResult): { text: string; images: ImagePart[] } {
  if (result.type === "refused") return { text: prompts.render(`images#${result.why}`, result), images: [] };
  const { image, original, isAnimated } = result;
  const isScaled = image.width < original.width || image.height < original.height;
  return {
    text: prompts.render("images#image", { ...image, isAnimated, original: isScaled && original }),
    images: [{ type: "image", ...image, alt: prompts.render("images#alt") }],
  };
}

/** The log gets the text, and never the image. */
export function showAndLogImage(clone: Clone, result: ImageResult): ReturnType<typeof showImage> {
  const shown = showImage(clone, result);
  clone.log({ type: "output", level: result.type === "image" ? "info" : "warn", msg: shown.text });
  return shown;
}

export function withImages(event: JournalEvent, images: ImagePart[]): JournalEvent {
  return event.type === "done" && images.length > 0 ? { ...event, images } : event;
}
