import { posix } from "node:path";
import type { Tree } from "@roslin/guidance";
import { parentsOf } from "@roslin/workspace";

const MAX_PATHS = 16;
const MAX_COMMAND_CHARS = 4000;
const WORD = /(?:"[^"]*"|'[^']*'|[^\s"';&|<>()`])+/g;
const BEFORE_A_FOLDER = /^(cd|pushd|-C|--cwd|--prefix|--dir)$/;
/** Instructions in these are for the authors of a dependency or a skill, and are not the project's. */
const FOREIGN = /^(node_modules|site-packages|\.venv|\.agents|\.claude)$/;

/** The words of a command that may be paths. A here-document is data, so it is not searched. */
export function pathsIn(command: string): string[] {
  const [code = ""] = command.slice(0, MAX_COMMAND_CHARS).split("<<");
  const words = (code.match(WORD) ?? []).map((word) => word.replace(/["']/g, ""));
  const paths = words
    .filter((word, at) => word.includes("/") || BEFORE_A_FOLDER.test(words[at - 1] ?? ""))
    .map((word) => word.replace(/^--?[\w-]+=/, "").replace(/[^/]*[*?{$].*/s, ""));
  return [...new Set(paths)].filter(Boolean).slice(0, MAX_PATHS);
}

/** The workspace's sub-folders that lie on the way to these paths, each after those above it. */
export function foldersOn(tree: Tree, cwd: string, paths: string[]): string[] {
  const folders = paths.flatMap((path) => {
    const entry = tree.find(posix.isAbsolute(path) ? path : `${cwd}/${path}`);
    if (entry.type === "file") return parentsOf(entry.path);
    return entry.type === "folder" && entry.path !== "" ? [...parentsOf(entry.path), entry.path] : [];
  });
  return [...new Set(folders)].filter((folder) => !folder.split("/").some((name) => FOREIGN.test(name)));
}
