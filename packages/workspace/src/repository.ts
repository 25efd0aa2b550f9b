import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { isOutOfDescriptors } from "@roslin/base";
import { type Env, pick, searchPath } from "@roslin/system";
import { Git } from "./git.ts";
import { toBytes, toText } from "./paths.ts";

/** How the user's repository treats the files of a folder in it, beyond the folder's own .gitignore files. */
export interface IgnoreRules {
  ignored: string[];
  /** Tracked, though a pattern would ignore them. */
  forced: string[];
  /** The patterns from outside the folder that can be applied to a copy of it. */
  excludes: string[];
}

/** The user's repository, as seen from one folder of it. */
export interface Repository {
  /** Runs at `top`. */
  git: Git;
  top: string;
  /** The folder's path from `top`, with a slash at its end unless it is empty. */
  prefix: string;
  /** The folder of this worktree's HEAD and index, and that of all that its worktrees share. */
  gitDir: string;
  commonDir: string;
}

/** Null unless the folder is the top of a repository, or one that a repository tracks something in. */
export async function findRepository(folder: string, env: Env): Promise<Repository | null> {
  if (!existsSync(folder) || !isInRepository(realpathSync(folder))) return null;
  const here = Git.users(folder, env);
  const paths = ["--show-toplevel", "--git-dir", "--git-common-dir", "--show-prefix"];
  const found = await here.ask(["rev-parse", "--path-format=absolute", ...paths]);
  const [top, gitDir = "", commonDir = "", prefix = ""] = toText(found ?? "").split("\n");
  if (!top || (prefix !== "" && !(await here.ask(["ls-files"])))) return null;
  return { git: Git.users(top, env), top, prefix, gitDir, commonDir };
}

/** The commit and the branch that are checked out. Each is null if there is none. */
export async function headOf({ git }: Repository): Promise<{ commit: string | null; branch: string | null }> {
  const [commit, ref] = await Promise.all([
    git.ask(["rev-parse", "-q", "--verify", "HEAD^{commit}"]),
    git.ask(["symbolic-ref", "-q", "HEAD"]),
  ]);
  return { commit, branch: ref && toText(ref).replace(/^refs\/heads\//, "") };
}

export async function hasCommit({ git }: Repository, commit: string): Promise<boolean> {
  return (await git.ask(["cat-file", "-e", commit])) !== null;
}

export async function isAncestor({ git }: Repository, commit: string, descendant: string): Promise<boolean> {
  return (await git.ask(["merge-base", "--is-ancestor", commit, descendant])) !== null;
}

/** The paths below the folder that differ from HEAD or are untracked. An untracked folder is one entry. */
export async function uncommittedPaths({ git, prefix }: Repository): Promise<string[]> {
  const flags = ["--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=all"];
  const entries = await git.fields(["status", ...flags, "--", `:(top,literal)${prefix}`]);
  return entries.map((entry) => entry.slice("XY ".length + toBytes(prefix).length).replace(/\/$/, ""));
}

/** Whether a clean checkout holds just what HEAD does: it is not sparse, and has no submodule or converted file. */
export async function isCheckoutVerbatim({ git }: Repository): Promise<boolean> {
  const files = [":(glob)**/.gitattributes", ".gitmodules"];
  const found = await Promise.all([
    git.ask(["grep", "-qE", "filter=|eol=crlf|encoding=|\\bident\\b|\\[submodule", "HEAD", "--", ...files]),
    git.ask(["config", "--get-regexp", "^core\\.(sparsecheckout|attributesfile)$"]),
  ]);
  return found.every((answer) => answer === null);
}

/** What the user's git runs or obeys besides its `.git`: a folder of hooks, and files of settings. */
export async function obeyedPaths({ git, top }: Repository): Promise<{ hooks: string | null; settings: string[] }> {
  const [hooks, fields] = await Promise.all([
    git.ask(["config", "--path", "core.hooksPath"], { config: null }),
    git.fields(["config", "--show-origin", "--name-only", "--list", "-z"]),
  ]);
  const files = fields.flatMap((field, at) =>
    at % 2 === 0 && field.startsWith("file:") ? toText(field.slice(5)) : [],
  );
  // Husky's hooks in .husky/_ only run those in .husky.
  const folder = hooks && resolve(top, toText(hooks)).replace(/\/_$/, "");
  return { hooks: folder || null, settings: [...new Set(files)].map((file) => resolve(top, file)) };
}

/** The folders in which the repository finds objects: its own, and then those that it borrows from. */
export async function objectFolders({ git, commonDir }: Repository): Promise<string[]> {
  const own = join(commonDir, "objects");
  if (!existsSync(join(own, "info", "alternates"))) return [own];
  const report = toText(await git.run(["count-objects", "-v"], { config: ["core.quotePath=false"] }));
  return [own, ...[...report.matchAll(/^alternate: (.*)$/gm)].map(([, path = ""]) => path)];
}

/** Null if the folder is in no repository, or is itself ignored. It only reads, and runs no configured program. */
export function readIgnoreRules(folder: string, env: Env): IgnoreRules | null {
  const git = readOnlyGit(folder, env);
  const line = (...args: string[]) => toText(git(...args) ?? "").replace(/\n$/, "");
  const list = (...flags: string[]) =>
    git("ls-files", "-z", "--ignored", "--exclude-standard", ...flags)
      ?.split("\0")
      .slice(0, -1) ?? [];
  if (line("rev-parse", "--is-inside-work-tree") !== "true") return null;
  const prefix = line("rev-parse", "--show-prefix");
  if (prefix !== "" && git("check-ignore", "-q", "--no-index", ".") !== null) return null;

  const steps = prefix.split("/").slice(0, -1);
  const usual = join(env.XDG_CONFIG_HOME || join(env.HOME ?? "", ".config"), "git", "ignore");
  const sources = [
    { file: line("config", "--path", "core.excludesFile") || usual, below: prefix },
    { file: line("rev-parse", "--git-path", "info/exclude"), below: prefix },
    ...steps.map((_, at) => ({
      file: `${"../".repeat(steps.length - at)}.gitignore`,
      below: `${steps.slice(at).join("/")}/`,
    })),
  ];
  return {
    ignored: list("--others", "--directory").map((path) => path.replace(/\/$/, "")),
    forced: list("--cached"),
    excludes: sources.flatMap(({ file, below }) => patternsIn(resolve(folder, file), below)),
  };
}

/** A file's content in the index of the repository around it. Null if the file is not tracked. */
export function trackedContent(file: string, env: Env): Buffer | null {
  const content = isInRepository(dirname(file))
    ? readOnlyGit(dirname(file), env)("cat-file", "blob", `:./${basename(file)}`)
    : null;
  return content === null ? null : Buffer.from(content, "latin1");
}

/** The main worktree of the repository that tracks something in this folder. Null if none does. */
export function repositoryOf(folder: string, env: Env): string | null {
  if (!existsSync(folder) || !isInRepository(folder)) return null;
  const git = readOnlyGit(folder, env);
  const [top, common = ""] = toText(git("rev-parse", "--show-toplevel", "--git-common-dir") ?? "").split("\n");
  if (!top || (top !== realpathSync(folder) && !git("ls-files"))) return null;
  // A submodule's git folder lies within its parent's .git, so it is not named .git.
  const own = resolve(realpathSync(folder), common);
  return basename(own) === ".git" ? dirname(own) : top;
}

/** A quick test that saves starting git for most folders. */
function isInRepository(folder: string): boolean {
  return existsSync(join(folder, ".git")) || (folder !== dirname(folder) && isInRepository(dirname(folder)));
}

/** Returns a function that runs git with the user's settings. That returns the output as bytes, or null on failure. */
function readOnlyGit(folder: string, env: Env): (...args: string[]) => string | null {
  const options = {
    cwd: folder,
    env: {
      ...pick(env, (name) => /^(HOME|XDG_CONFIG_HOME)$/.test(name)),
      PATH: searchPath(env).join(delimiter),
      // A missing object would make a partial clone run its remote's transport, which the repository's settings choose.
      GIT_ALLOW_PROTOCOL: "",
    },
    timeout: 120_000,
    maxBuffer: 2 ** 28,
    stdio: "pipe" as const,
  };
  return (...args) => {
    try {
      return execFileSync("git", ["-c", "core.fsmonitor=false", ...args], options).toString("latin1");
    } catch (error) {
      if (isOutOfDescriptors(error)) throw error;
      return null;
    }
  };
}

/** The file's patterns that apply at any depth, and those that start with the path `below`, with that path removed. */
function patternsIn(file: string, below: string): string[] {
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
  return lines.flatMap((typed) => {
    const [, not = "", pattern = ""] = /^(!?)([^#\0][^\0]*)$/.exec(typed.trim()) ?? [];
    if (pattern === "") return [];
    if (!/\/./.test(pattern) || pattern.startsWith("**/")) return [not + pattern];
    const path = pattern.replace(/^\//, "");
    return path.startsWith(below) && path !== below ? [`${not}/${path.slice(below.length)}`] : [];
  });
}
