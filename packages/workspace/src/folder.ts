import {
  closeSync,
  constants,
  createReadStream,
  existsSync,
  fstatSync,
  linkSync,
  lstatSync,
  lutimesSync,
  mkdirSync,
  openSync,
  type ReadStream,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  renameSync,
  rmdirSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { errnoOf, randomId } from "@roslin/system";
import { toBytes } from "./paths.ts";

export const MODES = { plain: "100644", executable: "100755", link: "120000" };

export interface File {
  mode: string;
  content: Buffer;
}

export interface Entry {
  name: string;
  isFolder: boolean;
}

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = constants;
/** Every write uses this name, so the repeat of an interrupted one removes its draft. */
const DRAFT = ".roslin-draft";
const NOT_A_FOLDER = ["ENOTDIR", "ELOOP"];

/** False for a path that git would refuse. In particular, a `.git` from elsewhere could bring hooks with it. */
export function isSafePath(path: string): boolean {
  return path.split("/").every((part) => !/^(\.{0,2}|\.git)$/i.test(part));
}

/**
 * Accesses the files below one folder without following links. A clone's job can swap a folder for a link between a
 * check and a use, so each part of a path is opened from its parent's descriptor. That needs Linux's /proc. Elsewhere
 * each part is only checked.
 */
export class Folder {
  private readonly hasProc = existsSync("/proc/self/fd");

  /** Only a caller that inspects repositories may pass an `accepts` that lets paths into a `.git`. */
  constructor(
    readonly root: string,
    private readonly accepts = isSafePath,
  ) {}

  /** Null if the path does not exist, or if one of its parents is not a real folder. */
  stat(path: string): Stats | null {
    return this.at(path, "look", (entry) => lstatSync(entry, { throwIfNoEntry: false })) ?? null;
  }

  /** Null for anything but a file or a link. */
  read(path: string): File | null {
    const read = (entry: Buffer): File | undefined => {
      const stat = lstatSync(entry);
      if (stat.isSymbolicLink()) return { mode: MODES.link, content: readlinkSync(entry, "buffer") };
      if (!stat.isFile()) return undefined;
      const fd = openSync(entry, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
      try {
        const mode = stat.mode & 0o100 ? MODES.executable : MODES.plain;
        return fstatSync(fd).isFile() ? { mode, content: readFileSync(fd) } : undefined;
      } finally {
        closeSync(fd);
      }
    };
    return ignoringErrors(["ENOENT", "ELOOP", "EINVAL"], () => this.at(path, "look", read)) ?? null;
  }

  /** For a file of any size. Null for anything else. */
  stream(path: string): ReadStream | null {
    const fd = this.openFile(path);
    return fd === null ? null : createReadStream("", { fd });
  }

  /** The first bytes of a file. Null for anything else. */
  head(path: string, maxBytes: number): Buffer | null {
    const fd = this.openFile(path);
    if (fd === null) return null;
    try {
      const bytes = Buffer.alloc(Math.min(maxBytes, fstatSync(fd).size));
      return bytes.subarray(0, readSync(fd, bytes));
    } finally {
      closeSync(fd);
    }
  }

  /** Null for anything but a link. */
  linkTarget(path: string): string | null {
    return ignoringErrors(["ENOENT", "EINVAL"], () => this.at(path, "look", (entry) => readlinkSync(entry))) ?? null;
  }

  /** The entries of a folder, or with "" of the root. Anything that is not a readable folder has none. */
  list(path: string): Entry[] {
    const list = (_entry: Buffer, beside: (name: string) => Buffer) =>
      readdirSync(beside(""), { withFileTypes: true, encoding: "latin1" });
    const entries = ignoringErrors(["ENOENT", "EACCES"], () => this.at(path ? `${path}/-` : "-", "look", list)) ?? [];
    return entries.map((entry) => ({ name: entry.name, isFolder: entry.isDirectory() }));
  }

  /** False if something that is not a folder is in the way. */
  makeFolder(path: string): boolean {
    return this.at(`${path}/-`, "make", () => true) ?? false;
  }

  setTime(path: string, time: Date): void {
    this.at(path, "look", (entry) => lutimesSync(entry, time, time));
  }

  /** Renames an entry within its folder. */
  rename(path: string, name: string): void {
    this.at(path, "look", (entry, beside) => renameSync(entry, beside(name)));
  }

  /** Gives a file a second name elsewhere. False if the disk does not allow it. */
  link(path: string, other: string): boolean {
    const link = (entry: Buffer) => {
      linkSync(entry, other);
      return true;
    };
    return ignoringErrors(["EXDEV", "EPERM", "ENOTSUP", "EMLINK"], () => this.at(path, "look", link)) ?? false;
  }

  /** Moves a file from elsewhere on the same disk to `path`. False if a parent is not a folder. */
  adopt(path: string, source: string): boolean {
    const adopt = (entry: Buffer) => {
      renameSync(source, entry);
      return true;
    };
    return this.at(path, "make", adopt) ?? false;
  }

  /** Replaces a file atomically. If something is in the way, `displace` renames it; otherwise this returns false. */
  write(path: string, { mode, content }: File, displace: boolean): boolean {
    const write = (entry: Buffer, beside: (name: string) => Buffer) => {
      const old = lstatSync(entry, { throwIfNoEntry: false });
      if (old?.isDirectory()) {
        if (!displace) return false;
        setAside(entry);
      }
      const draft = beside(DRAFT);
      ignoringErrors(["ENOENT"], () => unlinkSync(draft));
      try {
        const isExecutable = mode === MODES.executable;
        if (mode === MODES.link) symlinkSync(content, draft);
        else writeFileSync(draft, content, { flag: "wx", mode: isExecutable ? 0o777 : 0o666 });
        renameSync(draft, entry);
      } catch (error) {
        ignoringErrors(["ENOENT"], () => unlinkSync(draft));
        throw error;
      }
      return true;
    };
    return this.at(path, displace ? "displace" : "make", write) ?? false;
  }

  /** Also removes the folders that this leaves empty. */
  remove(path: string): void {
    ignoringErrors(["ENOENT", "EISDIR", "EPERM"], () => this.at(path, "look", (entry) => unlinkSync(entry)));
    const parts = path.split("/").slice(0, -1);
    for (; parts.length > 0; parts.pop()) {
      ignoringErrors(["ENOENT", "ENOTEMPTY", "EEXIST", "ENOTDIR", "EBUSY"], () =>
        this.at(parts.join("/"), "look", (entry) => rmdirSync(entry)),
      );
    }
  }

  private openFile(path: string): number | null {
    const open = (entry: Buffer) => openSync(entry, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    const fd = ignoringErrors(["ENOENT", "ELOOP"], () => this.at(path, "look", open));
    if (fd !== undefined && fstatSync(fd).isFile()) return fd;
    if (fd !== undefined) closeSync(fd);
    return null;
  }

  private at<T>(
    path: string,
    how: "look" | "make" | "displace",
    use: (entry: Buffer, beside: (name: string) => Buffer) => T,
  ): T | undefined {
    if (!this.accepts(path)) return undefined;
    const parts = path.split("/");
    let folder = toBytes(this.root);
    const within = (name = "") => Buffer.from(`${folder}/${name}`, "latin1");
    const opened: number[] = [];
    try {
      for (const part of parts.slice(0, -1)) {
        const fd = enter(within(part), how);
        if (fd === undefined) return undefined;
        opened.push(fd);
        folder = this.hasProc ? `/proc/self/fd/${fd}` : `${folder}/${part}`;
      }
      return use(within(parts.at(-1)), within);
    } finally {
      for (const fd of opened) closeSync(fd);
    }
  }
}

function enter(entry: Buffer, how: "look" | "make" | "displace"): number | undefined {
  const open = () =>
    ignoringErrors(["ENOENT", ...NOT_A_FOLDER], () => openSync(entry, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
  const fd = open();
  if (fd !== undefined || how === "look") return fd;
  if (how === "displace") ignoringErrors(["ENOENT"], () => setAside(entry));
  ignoringErrors(["EEXIST"], () => mkdirSync(entry));
  return open();
}

function setAside(entry: Buffer): void {
  renameSync(entry, Buffer.concat([entry, Buffer.from(`.displaced-${randomId(2)}`)]));
}

function ignoringErrors<T>(codes: string[], action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (codes.includes(errnoOf(error) ?? "")) return undefined;
    throw error;
  }
}
