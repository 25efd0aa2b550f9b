import { relative } from "node:path";
import {
  type Branch,
  type Delivered,
  type FileStat,
  listNames,
  oneLine,
  plural,
  sanitize,
  shellQuote,
} from "@roslin/client";
import type { Colors } from "../console.ts";

const MOST_FILES = 12;
const MOST_BRANCHES = 10;

/** The rows of a run's summary that say what has changed, and where it is now. `folder` is the workspace. */
export function deliveryRows(
  delivered: Delivered,
  swarm: string,
  folder: string | null,
  cwd: string,
  colors: Colors,
): string[][] {
  const { changes, passed, files, branches, withheld, unapplied } = delivered;
  const { dim, bold } = colors;
  const near = folder === null ? "" : relative(cwd, folder) || ".";
  const isInFolder = branches.length === 0 && withheld === null && unapplied.length === 0;
  const where = isInFolder ? sanitize(` (in ${near.startsWith("../..") ? folder : near})`) : "";
  const total = changes?.length
    ? totalOf(changes)
    : changes || files.length === 0
      ? "none changed"
      : oneLine(listNames(files, MOST_FILES), 2000);
  const shown = statRows(changes?.slice(0, MOST_FILES) ?? [], colors);
  const width = Math.max(0, ...shown.map(([path = ""]) => path.length));
  const rest = (changes?.length ?? 0) - shown.length;
  return [
    [dim("files"), sanitize(total) + where],
    ...shown.map(([path = "", counts]) => ["", `${path.padEnd(width)}  ${counts}`]),
    ...(rest > 0 ? [["", dim(`and ${plural(rest, "more file")}`)]] : []),
    ...(passed === null ? [] : [[dim("passed"), sanitize(oneLine(passed, 200))]]),
    ...(shown.length > 0 && branches.length === 0 ? [[dim("diff"), `roslin diff ${swarm}`]] : []),
    ...branchRows(branches, folder ?? cwd, cwd, colors),
    ...outputRows(delivered, colors),
    ...(withheld === null
      ? []
      : [
          [dim("not pulled"), sanitize(withheld)],
          [dim("pull"), bold(`roslin pull ${swarm}${folder === null ? " --to FOLDER" : ""}`)],
        ]),
  ];
}

/** A line that says what was done to these files of `folder`, unless there are none. */
export function describePaths(what: string, paths: string[], folder: string): string[] {
  return paths.length === 0 ? [] : [sanitize(`${what} ${listNames(paths, MOST_FILES)} (in ${folder})`)];
}

export function statRows(files: FileStat[], { green, red, dim }: Colors): string[][] {
  return files.map(({ path, how, added, removed }) => {
    const counts =
      added === null ? [dim("binary")] : [added > 0 && green(`+${added}`), !!removed && red(`-${removed}`)];
    return [
      sanitize(path).replace(/[\n\t]/g, " "),
      [...counts, how !== "changed" && dim(how)].filter(Boolean).join(" "),
    ];
  });
}

export function totalOf(files: FileStat[]): string {
  const sum = (key: "added" | "removed") => files.reduce((lines, file) => lines + (file[key] ?? 0), 0);
  return `${plural(files.length, "file")} changed, +${sum("added")} -${sum("removed")}`;
}

export function branchRows(branches: Branch[], folder: string, cwd: string, { dim, bold }: Colors): string[][] {
  const [first] = branches;
  if (!first) return [];
  const git = relative(folder, cwd).startsWith("..") ? `git -C ${quote(relative(cwd, folder))}` : "git";
  const names = branches.map(({ name }) => quote(name)).join(" ");
  const range = branches.length === 1 ? `${first.base.slice(0, 10)}..${names}` : `^${first.base.slice(0, 10)} ${names}`;
  const rest = branches.length - MOST_BRANCHES;
  return [
    ...branches
      .slice(0, MOST_BRANCHES)
      .map(({ name, commits }, at) => [
        at === 0 ? dim("branch") : "",
        `${bold(sanitize(name))}, with ${plural(commits, "commit")}`,
      ]),
    ...(rest > 0 ? [["", dim(`and ${rest} more`)]] : []),
    [dim("review"), sanitize(`${git} log -p ${range}`)],
    [dim("push"), sanitize(`${git} push -u ${quote(first.remote ?? "origin")} ${names}`)],
  ];
}

export function outputRows({ outputs }: { outputs: string | null }, { dim }: Colors): string[][] {
  return outputs === null ? [] : [[dim("ignored"), `the ignored files that it made are in ${sanitize(outputs)}`]];
}

/** Says which files could not be applied, and what to do. `pull` is the command that tries again. */
export function describeKept(
  { unapplied: kept, branches }: Pick<Delivered, "unapplied" | "branches">,
  pull: string,
  isRestApplied: boolean,
  { yellow, bold }: Colors,
): string[] {
  if (kept.length === 0) return [];
  const [headline, ...ways] =
    branches.length > 0
      ? ["These changes lie in a submodule, so they are not on the branch:"]
      : isRestApplied
        ? ["These stay as you have them:"]
        : [
            "Nothing was written. You have changed the same lines of these files, or they are protected:",
            `To merge with git: ${bold(`${pull} --branch NAME`)}`,
            `To keep your versions and apply the rest: ${bold(`${pull} --keep-mine`)}`,
          ];
  const files = kept
    .slice(0, MOST_FILES)
    .map(({ path, beside }) =>
      sanitize(`  ${path}: ${beside === null ? "the swarm deleted it" : `the swarm's version is ${beside}`}`),
    );
  const rest = kept.length - files.length;
  return [yellow(headline ?? ""), ...files, ...(rest > 0 ? [`  and ${rest} more`] : []), ...ways];
}

function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : shellQuote(word);
}
