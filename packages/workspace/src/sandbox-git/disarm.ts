import { realpathSync, rmSync, writeFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { isOutOfDescriptors } from "@roslin/base";
import { isWithin, randomId, realPathOf } from "@roslin/system";
import { Folder, MODES } from "../folder.ts";
import type { Git } from "../git.ts";
import { toBytes, toText } from "../paths.ts";
import { formatConfig, isInert, readConfig, type Setting } from "./config.ts";

const SUFFIX = ".untrusted";

/** Every `.git` below `root`, and every other folder that git would take for a repository. It enters no `isKnown` one. */
export async function findGitEntries(
  root: string,
  isKnown: (path: string) => boolean,
  skipped: string[],
): Promise<string[]> {
  const found: string[] = [];
  const skip = new Set(skipped.map(toBytes));
  const visit = async (path: string): Promise<void> => {
    const whole = path ? `${toBytes(root)}/${path}` : toBytes(root);
    if (skip.has(whole)) return;
    const options = { withFileTypes: true, encoding: "latin1" } as const;
    const entries = await readdir(Buffer.from(whole, "latin1"), options).catch((error) =>
      isOutOfDescriptors(error) ? Promise.reject(error) : [],
    );
    const has = (name: string) => entries.some((entry) => entry.name.toLowerCase() === name);
    if (path && !isDotGit(path) && has("head") && (has("commondir") || (has("objects") && has("refs"))))
      found.push(path);
    const below = entries.flatMap((entry) => {
      const child = path ? `${path}/${entry.name}` : entry.name;
      if (isDotGit(child)) found.push(child);
      return entry.isDirectory() && !isKnown(child) ? child : [];
    });
    await Promise.all(below.map(visit));
  };
  await visit("");
  return found.sort();
}

export function isDotGit(path: string): boolean {
  return basename(path).toLowerCase() === ".git";
}

/**
 * Makes a repository that a clone has created safe for the user's git: its hooks, and any setting that could run a
 * program, are set aside, and so are its `waysOut`. `git` is Roslin's own. Returns the paths that were set aside.
 */
export async function disarm(root: string, path: string, git: Git, sandboxFolder: string): Promise<string[]> {
  const files = new Folder(root, () => true);
  const aside: string[] = [];
  const setAside = (entry: string) => {
    const isTaken = files.stat(entry + SUFFIX) !== null;
    files.rename(entry, basename(entry) + (isTaken ? `-${randomId(2)}` : "") + SUFFIX);
    aside.push(toText(entry));
  };
  const isInside = (from: string, target: string) =>
    isWithin(realPathOf(resolve(root, toText(from), target)), realpathSync(root));

  const pointer = files.read(path);
  if (pointer) {
    // What it points to is disarmed too, as long as that lies in the workspace.
    const target = pointer.mode !== MODES.link && /^gitdir: ([^\0\n]*?)\r?\n?$/.exec(pointer.content.toString())?.[1];
    if (!target || /(?<!^(\.\.\/)*)\.\./.test(target) || !isInside(dirname(path), target)) setAside(path);
    return aside;
  }
  if (files.stat(`${path}/commondir`)) setAside(`${path}/commondir`);
  if (files.stat(`${path}/hooks`)?.isDirectory() === false) setAside(`${path}/hooks`);
  for (const { name } of files.list(`${path}/hooks`)) if (!name.includes(".")) setAside(`${path}/hooks/${name}`);
  for (const entry of waysOut(files, path, sandboxFolder)) setAside(entry);

  if (!files.stat(`${path}/config`)) return aside;
  const config = files.read(`${path}/config`);
  const settings = config && config.mode !== MODES.link ? await parse(git, config.content) : [];
  const safe = settings.filter((each) => isInert(each) || (each[0] === "core.worktree" && isInside(path, each[1])));
  if (settings.length > 0 && safe.length === settings.length) return aside;
  if (config?.content.length === 0) return aside;
  setAside(`${path}/config`);
  files.write(`${path}/config`, { mode: MODES.plain, content: Buffer.from(formatConfig(safe)) }, true);
  return aside;
}

/**
 * The parts of a repository that could lead out of it. A later swarm takes the repository for the user's, and its
 * sandboxes get every folder that it borrows objects from. A `git clone` of the workspace borrows from `sandboxFolder`,
 * which exists only in a sandbox.
 */
export function waysOut(files: Folder, path: string, sandboxFolder: string): string[] {
  const links = ["", "/objects", "/objects/info", "/objects/pack"]
    .flatMap((folder) => files.list(path + folder).map(({ name }) => `${path}${folder}/${name}`))
    .filter((entry) => entry !== `${path}/config` && !basename(entry).includes(SUFFIX))
    .filter((entry) => files.stat(entry)?.isSymbolicLink());
  const isHarmless = (line: string) => line === "" || (line === resolve(line) && isWithin(line, sandboxFolder));
  const alternates = `${path}/objects/info/alternates`;
  const listed = files.read(alternates);
  const borrows = listed && listed.mode !== MODES.link && !listed.content.toString().split("\n").every(isHarmless);
  return borrows ? [...links, alternates] : links;
}

async function parse(git: Git, content: Buffer): Promise<Setting[]> {
  const file = join(git.folder, `config-${randomId(4)}`);
  writeFileSync(file, content);
  return readConfig(git, "--no-includes", "--file", file).finally(() => rmSync(file));
}
