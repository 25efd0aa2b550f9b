import type { Stats } from "node:fs";
import { posix } from "node:path";
import { compareTexts, RoslinError } from "@roslin/base";
import { decodeText, errnoOf } from "@roslin/system";
import { type Folder, toBytes, toText } from "@roslin/workspace";

const MAX_LINKS = 40;
const MAX_TEXT_BYTES = 256 * 1024;

/** What a path leads to. `path` is from the tree's root, and has no link in it. */
export type Entry =
  | { type: "file"; path: string; size: number; isExecutable: boolean }
  | { type: "folder"; path: string }
  | { type: "outside"; path: string }
  | { type: "private" }
  | { type: "missing" };

interface TreeOptions {
  /** What messages call the root, such as "the workspace". */
  name: string;
  /** The absolute paths by which a link may name the root. */
  roots: string[];
  /** Whether a file has to stay unread. */
  isPrivate(path: string): boolean;
}

/**
 * Reads the files below one folder, from outside any sandbox. Anyone may have made its links, so they are resolved
 * here and never by the kernel, and only as far as they stay inside.
 */
export class Tree {
  constructor(
    private readonly folder: Folder,
    private readonly options: TreeOptions,
  ) {}

  /** `path` is absolute, or from the root. */
  find(path: string): Entry {
    const reached: string[] = [];
    const ahead: string[] = [];
    const follow = (target: string) => {
      const root = this.options.roots.find((each) => `${target}/`.startsWith(posix.join(each, "/")));
      if (root !== undefined) reached.length = 0;
      ahead.unshift(...target.slice(root?.length).split("/"));
      return root !== undefined || !posix.isAbsolute(target);
    };
    if (!follow(path)) return { type: "outside", path };
    for (let links = 0; ahead.length > 0; ) {
      const part = ahead.shift() ?? "";
      if (part === "" || part === ".") continue;
      if (part === "..") {
        if (reached.pop() === undefined) return { type: "outside", path: posix.join("..", ...ahead) };
        continue;
      }
      const here = [...reached, part].join("/");
      const stat = this.stat(here);
      if (stat?.isDirectory()) reached.push(part);
      else if (stat?.isFile() && ahead.length === 0) return this.fileAt(here, stat);
      else if (!stat?.isSymbolicLink() || ++links > MAX_LINKS) return { type: "missing" };
      else {
        const target = this.folder.linkTarget(toBytes(here));
        if (target === null) return { type: "missing" };
        if (!follow(target)) return { type: "outside", path: target };
      }
    }
    return { type: "folder", path: reached.join("/") };
  }

  /** Why an entry that is outside or private is not read, as the end of a sentence. */
  whyUnread(entry: Entry): string {
    return entry.type === "outside" ? `it leads out of ${this.options.name}` : "it leads to a private file";
  }

  /** The names in a folder that `find` has returned, in the same order on every machine. */
  list(folder: string): string[] {
    return this.folder
      .list(toBytes(folder))
      .map(({ name }) => toText(name))
      .sort(compareTexts);
  }

  /** The start of a file that `find` has returned. An error calls it `name`. */
  bytes(path: string, maxBytes: number, name = path): Buffer {
    try {
      return this.folder.head(toBytes(path), maxBytes) ?? Buffer.alloc(0);
    } catch (cause) {
      throw new RoslinError("bad_input", `${name} cannot be read (${errnoOf(cause)}).`, { cause });
    }
  }

  /** As much of a file's text as any prompt could take. Throws `bad_input` if it is not text. */
  text(path: string, name = path): string {
    const bytes = this.bytes(path, MAX_TEXT_BYTES, name);
    return decodeText(bytes, name, bytes.length === MAX_TEXT_BYTES);
  }

  private fileAt(path: string, { size, mode }: Stats): Entry {
    if (this.options.isPrivate(path)) return { type: "private" };
    return { type: "file", path, size, isExecutable: (mode & 0o100) !== 0 };
  }

  /** A path may be any word of a command or a text, so one that the system refuses is missing. */
  private stat(path: string): Stats | null {
    try {
      return this.folder.stat(toBytes(path));
    } catch {
      return null;
    }
  }
}
