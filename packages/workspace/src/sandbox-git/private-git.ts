import { createHash } from "node:crypto";
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inflateSync } from "node:zlib";
import { randomId } from "@roslin/system";
import { Folder, MODES } from "../folder.ts";
import type { Git, GitOptions } from "../git.ts";
import { nulTerminated, toBytes } from "../paths.ts";
import { formatConfig, type Setting } from "./config.ts";

const OID = /^([\da-f]{40}|[\da-f]{64})$/;
const MAX_OBJECT_BYTES = 2 ** 31 - 1;
/** Git must not repack in the background, while the runner reads its objects. */
const OWN_SETTINGS: Setting[] = [
  ["core.bare", "false"],
  ["core.logallrefupdates", "true"],
  ["gc.auto", "0"],
  ["maintenance.auto", "false"],
];

/**
 * The `.git` of a sandbox. A clone can write anything there, so git never runs on it outside the sandbox: its files are
 * read one by one, with no link followed, and its settings and hooks never.
 */
export class PrivateGit {
  readonly files: Folder;
  /** The object files that have been taken already. */
  private readonly taken = new Set<string>();

  constructor(readonly folder: string) {
    this.files = new Folder(folder);
  }

  /** `borrowed` are the folders of objects that it reads, by their paths in the sandbox. */
  initialize(settings: Setting[], borrowed: string[]): void {
    mkdirSync(this.folder, { recursive: true });
    for (const path of ["refs/heads", "refs/tags", "objects/pack", "hooks"]) this.files.makeFolder(path);
    // Its refs are files, however the user's are stored.
    const given = settings.filter(([key]) => key !== "extensions.refstorage");
    this.write("config", toBytes(formatConfig([...given, ...OWN_SETTINGS])));
    this.write("objects/info/alternates", toBytes(borrowed.map((path) => `${path}\n`).join("")));
  }

  /** One byte a character, or null if there is no such file. */
  read(path: string): string | null {
    const file = this.files.read(path);
    return file && file.mode !== MODES.link ? file.content.toString("latin1") : null;
  }

  /** Null deletes the file. */
  write(path: string, content: string | null): void {
    if (content === null) this.files.remove(path);
    else this.files.write(path, { mode: MODES.plain, content: Buffer.from(content, "latin1") }, true);
    // Git does not know a repository without this folder, which goes with its last ref.
    if (content === null) this.files.makeFolder("refs");
  }

  /** The object of each ref, by the ref's whole name. */
  refs(): Map<string, string> {
    const packed = [...(this.read("packed-refs") ?? "").matchAll(/^([\da-f]+) (\S+)$/gm)];
    const refs = new Map(packed.map(([, oid = "", name = ""]) => [name, oid]));
    for (const name of this.filesBelow("refs")) refs.set(name, this.read(name)?.trim() ?? "");
    return new Map([...refs].filter(([name, oid]) => OID.test(oid) && !name.endsWith(".lock")));
  }

  /** The commit that is checked out, if there is one. */
  head(): string | null {
    const head = this.read("HEAD")?.trim() ?? "";
    return OID.test(head) ? head : (this.refs().get(head.replace(/^ref: /, "")) ?? null);
  }

  /** Copies its new objects into another repository. Each is stored under the hash of its content, or not at all. */
  async giveObjects(git: Git, objects: string): Promise<void> {
    for (const path of [...this.filesBelow("objects"), ...this.filesBelow("lfs/objects")]) {
      if (this.taken.has(path)) continue;
      const [, start, rest] = /^objects\/([\da-f]{2})\/([\da-f]{38}|[\da-f]{62})$/.exec(path) ?? [];
      const large = /^lfs\/objects\/\w\w\/\w\w\/([\da-f]{64})$/.exec(path)?.[1];
      const pack = /^objects\/pack\/pack-[\da-f]+\.pack$/.test(path) && this.files.stream(path);
      if (start && rest) this.giveFile(path, join(dirname(objects), path), start + rest, inflate);
      else if (large) this.giveFile(path, join(dirname(objects), path), large, (content) => content);
      else if (pack) await git.ask(["index-pack", "--stdin"], { input: pack });
      this.taken.add(path);
    }
  }

  *filesBelow(folder: string): Generator<string> {
    for (const { name, isFolder } of this.files.list(folder)) {
      if (isFolder) yield* this.filesBelow(`${folder}/${name}`);
      else yield `${folder}/${name}`;
    }
  }

  private giveFile(path: string, target: string, hash: string, decode: (content: Buffer) => Buffer): void {
    const content = existsSync(target) ? undefined : this.files.read(path)?.content;
    const hasher = createHash(hash.length === 40 ? "sha1" : "sha256");
    if (!content || hasher.update(decode(content)).digest("hex") !== hash) return;
    const draft = join(dirname(target), `tmp_obj_${randomId(4)}`);
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(draft, content, { mode: 0o444, flush: true });
    renameSync(draft, target);
  }
}

/** A sandbox has only one folder of the work tree. This keeps git from taking the files outside it for deleted. */
export async function skipFilesOutside(git: Git, prefix: string, options: GitOptions): Promise<void> {
  if (prefix === "") return;
  const outside = (await git.fields(["ls-files", "-z"], options)).filter((path) => !path.startsWith(toBytes(prefix)));
  await git.ask(["update-index", "--skip-worktree", "-z", "--stdin"], { ...options, input: nulTerminated(outside) });
}

function inflate(content: Buffer): Buffer {
  try {
    return inflateSync(content, { maxOutputLength: MAX_OBJECT_BYTES });
  } catch {
    return Buffer.alloc(0);
  }
}
