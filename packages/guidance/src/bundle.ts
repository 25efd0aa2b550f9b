import { posix } from "node:path";
import { RoslinError } from "@roslin/base";
import type { Guide, Skill } from "@roslin/protocol";
import { isText } from "@roslin/system";
import { type Folder, MODES, toBytes } from "@roslin/workspace";
import * as z from "zod/mini";
import type { Tree } from "./tree.ts";

const MAX_BYTES = 16 * 1024 * 1024;
const MAX_ENTRIES = 5000;
/** What tools leave in a folder, and its owner's keys. */
const NEVER_PACKED = /^(\.git|__pycache__|\.DS_Store|\.venv|\.env(\.(?!example$|sample$).*)?)$/i;

/** Text is kept as text, so that an export finds the secrets in it. */
const packedFile = z.object({
  path: z.string(),
  content: z.string(),
  encoding: z.enum(["utf8", "base64"]),
  isExecutable: z.boolean(),
});

const bundle = z.object({
  /** The workspace's path among the files, if they come from its repository. */
  workspace: z.string(),
  guides: z.array(
    z.object({
      path: z.string(),
      source: z.string(),
      text: z.string(),
      isCut: z.boolean(),
      importedBy: z.nullable(z.string()),
    }),
  ),
  skills: z.array(z.object({ name: z.string(), description: z.string(), file: z.string() })),
  files: z.array(packedFile),
});

/** Instructions and skills from outside the workspace. They are stored with the swarm, so every machine has them. */
export type Bundle = z.output<typeof bundle>;
type PackedFile = z.output<typeof packedFile>;

export function parseBundle(json: string): Bundle {
  return bundle.parse(JSON.parse(json));
}

/** Writes the files that are missing or differ, so it also repairs what a power cut has left. */
export function unpack({ files }: Bundle, folder: Folder): void {
  for (const { path, content: encoded, encoding, isExecutable } of files) {
    const content = Buffer.from(encoded, encoding);
    if (folder.read(toBytes(path))?.content.equals(content)) continue;
    folder.write(toBytes(path), { mode: isExecutable ? MODES.executable : MODES.plain, content }, true);
  }
}

/** Makes a bundle of a tree's files. A link is packed as what it leads to. Messages put `prefix` before a path. */
export class Packer {
  readonly warnings: string[] = [];
  private readonly contents: Omit<Bundle, "workspace"> = { guides: [], skills: [], files: [] };
  private used = { bytes: 0, entries: 0 };

  constructor(
    private readonly tree: Tree,
    private readonly prefix = "",
  ) {}

  addGuide(guide: Guide): void {
    this.contents.guides.push(guide);
    this.contents.files.push({ path: guide.path, content: guide.text, encoding: "utf8", isExecutable: false });
  }

  /** Adds a skill's whole folder, under the path `as`. If that is too much, it throws `too_large` and adds nothing. */
  addSkill({ name, description, file }: Skill, as = posix.dirname(file)): void {
    const folder = posix.dirname(file);
    const used = { ...this.used };
    const walk = (path: string, target: string, above: string[]): PackedFile[] => {
      const entry = this.tree.find(path);
      used.entries += 1;
      used.bytes += entry.type === "file" ? entry.size : 0;
      if (used.entries > MAX_ENTRIES || used.bytes > MAX_BYTES) throw this.tooLarge(folder);
      if (entry.type === "file") return [this.pack(target, entry.path, entry.size, entry.isExecutable)];
      if (entry.type === "outside" || entry.type === "private")
        this.warnings.push(`${posix.join(this.prefix, path)} is left out, because ${this.tree.whyUnread(entry)}`);
      if (entry.type !== "folder" || above.includes(entry.path)) return [];
      return this.tree
        .list(entry.path)
        .filter((each) => !NEVER_PACKED.test(each))
        .flatMap((each) => walk(posix.join(path, each), posix.join(target, each), [...above, entry.path]));
    };
    this.contents.files.push(...walk(folder, as, []));
    this.contents.skills.push({ name, description, file: posix.join(as, posix.basename(file)) });
    this.used = used;
  }

  /** The bundle as JSON, or null if nothing was added. */
  finish(workspace = ""): string | null {
    return this.contents.files.length === 0 ? null : JSON.stringify({ workspace, ...this.contents });
  }

  private pack(target: string, path: string, size: number, isExecutable: boolean): PackedFile {
    const bytes = this.tree.bytes(path, size, posix.join(this.prefix, path));
    const encoding = isText(bytes) ? "utf8" : "base64";
    return { path: target, content: bytes.toString(encoding), encoding, isExecutable };
  }

  private tooLarge(folder: string): RoslinError {
    const limit = `${MAX_BYTES / 1024 ** 2} MiB or ${MAX_ENTRIES} files`;
    const fix = "Make it smaller, or keep it in the workspace's .agents/skills.";
    return new RoslinError("too_large", `With ${posix.join(this.prefix, folder)}, the skills pass ${limit}. ${fix}`);
  }
}

/** Whether a path is, or lies in, something that is never packed. */
export function isNeverPacked(path: string): boolean {
  return path.split("/").some((name) => NEVER_PACKED.test(name));
}
