import type { Image } from "./conversation.ts";

/** What became of bytes that were to be shown to a model. Each `why` is a section of the prompt `images`. */
export type ImageResult =
  /** `original` is its size before it was scaled down. Of an animation, `image` is the first frame. */
  | { type: "image"; image: Image; original: Pick<Image, "width" | "height">; isAnimated: boolean }
  /** `failed` means that the converter ran out of time or memory, or was stopped. */
  | { type: "refused"; why: "unknown" | "damaged" | "failed" }
  | { type: "refused"; why: "unsupported"; format: string }
  /** `most` is in MiB. */
  | { type: "refused"; why: "too_many_bytes"; most: number }
  /** `most` is in megapixels. */
  | { type: "refused"; why: "too_many_pixels"; width: number; height: number; most: number };
