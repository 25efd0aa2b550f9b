import { createHash } from "node:crypto";
import { dirname, join, parse } from "node:path";
import { dataUrl, type Image } from "@roslin/protocol";

/** Where the images of a trajectory go: in a folder beside its `file`, or with no file into `data:` URLs. */
export class Images {
  /** The files to write, by their paths. */
  readonly files = new Map<string, Buffer>();

  constructor(private readonly file: string | undefined) {}

  readonly locate = (image: Image): string => {
    if (this.file === undefined) return dataUrl(image);
    const { mediaType, data } = image;
    const hash = createHash("sha256").update(data).digest("hex").slice(0, 16);
    const path = `${parse(this.file).name}-images/${hash}.${mediaType.slice("image/".length)}`;
    this.files.set(join(dirname(this.file), path), Buffer.from(data, "base64"));
    return path;
  };
}
