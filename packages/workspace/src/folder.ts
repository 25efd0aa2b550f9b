import {
  chmodSync,
  closeSync,
  constants,
  existsSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { errnoOf, randomId } from "@roslin/system";
import { toBytes } from "./git.ts";

export const MODES = { plain: "100644", executable: "100755", link: "120000" };

export interface File {
  mode: string;
  content: Buffer;
}

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = constants;
const NOT_A_FOLDER = ["ENOTDIR", "ELOOP"];

/** Git would refuse these, and a `.git` that came from elsewhere could bring hooks with it. */
export function canTravel(path: string): boolean {
  return path.split("/").every((part) => !/^(\.{0,2}|\.git)$/i.test(part));
}

/**
 * The files below one folder, reached without following a link. A clone's job can swap a folder for a link between a
 * check and a use, so each step is taken from the descriptor of the last. Only Linux can do that; elsewhere it checks.
 */
export class Folder {
  private readonly hasProc = existsSync("/proc/self/fd");

  constructor(readonly root: string) {}

  /** Null if there is nothing, or if something other than a folder is on the way. */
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
    return tolerating(["ENOENT", "ELOOP", "EINVAL"], () => this.at(path, "look", read)) ?? null;
  }

  /** Replaces a file in one step. What is in the way is renamed with `displace`, and otherwise makes it return false. */
  write(path: string, { mode, content }: File, displace: boolean): boolean {
    const write = (entry: Buffer, beside: (name: string) => Buffer) => {
      const old = lstatSync(entry, { throwIfNoEntry: false });
      if (old?.isDirectory()) {
        if (!displace) return false;
        setAside(entry);
      }
      const draft = beside(`.roslin-${randomId(6)}`);
      try {
        const isExecutable = mode === MODES.executable;
        if (mode === MODES.link) symlinkSync(content, draft);
        else writeFileSync(draft, content, { flag: "wx", mode: isExecutable ? 0o777 : 0o666 });
        // The permissions of a person's own file are theirs. No sandbox is at work where nothing is displaced.
        if (!displace && old?.isFile() && mode !== MODES.link && isExecutable === Boolean(old.mode & 0o100))
          chmodSync(draft, old.mode);
        renameSync(draft, entry);
      } catch (error) {
        tolerating(["ENOENT"], () => unlinkSync(draft));
        throw error;
      }
      return true;
    };
    return this.at(path, displace ? "displace" : "make", write) ?? false;
  }

  /** With the folders that this leaves empty. */
  remove(path: string): void {
    tolerating(["ENOENT", "EISDIR", "EPERM"], () => this.at(path, "look", (entry) => unlinkSync(entry)));
    const parts = path.split("/").slice(0, -1);
    for (; parts.length > 0; parts.pop()) {
      tolerating(["ENOENT", "ENOTEMPTY", "EEXIST", "ENOTDIR"], () =>
        this.at(parts.join("/"), "look", (entry) => rmdirSync(entry)),
      );
    }
  }

  private at<T>(
    path: string,
    how: "look" | "make" | "displace",
    use: (entry: Buffer, beside: (name: string) => Buffer) => T,
  ): T | undefined {
    if (!canTravel(path)) return undefined;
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
    tolerating(["ENOENT", ...NOT_A_FOLDER], () => openSync(entry, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
  const fd = open();
  if (fd !== undefined || how === "look") return fd;
  if (how === "displace") tolerating(["ENOENT"], () => setAside(entry));
  tolerating(["EEXIST"], () => mkdirSync(entry));
  return open();
}

function setAside(entry: Buffer): void {
  renameSync(entry, Buffer.concat([entry, Buffer.from(`.displaced-${randomId(2)}`)]));
}

function tolerating<T>(codes: string[], action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (codes.includes(errnoOf(error) ?? "")) return undefined;
    throw error;
  }
}
