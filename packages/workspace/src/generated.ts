import { basename } from "node:path";
import type { Folder } from "./folder.ts";
import { withinAny } from "./paths.ts";

/** Folders that a package manager fills. */
const DEPENDENCIES = ["node_modules", "bower_components", ".venv", "venv", "__pypackages__", "Pods", ".bundle"];
/** What tools keep only to be faster the next time. */
const CACHES = [
  ...["__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".eggs"],
  ...[".cache", ".parcel-cache", ".turbo", ".nx", ".npm", ".pnpm-store", ".yarn", ".eslintcache", ".gradle"],
  ...[".terraform", ".DS_Store"],
];

/** Patterns for what is no source even in a folder that has no .gitignore. */
export const NEVER_SOURCE = [...DEPENDENCIES, ...CACHES.filter((name) => name !== ".yarn"), "*.egg-info"];

/** What a test run leaves behind, and would conflict between any two clones if it were merged. */
export const TEST_CACHES = ["__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/"];

/** The files whose change calls for the dependencies to be installed again. */
export const MANIFEST =
  /(^|\/)(package(-lock)?\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?|requirements[^/]*\.txt|pyproject\.toml|setup\.(py|cfg)|(uv|poetry|Pipfile|Cargo|Gemfile|composer)\.lock|go\.(mod|sum))$/;

export function isVirtualEnvironment(files: Folder, path: string): boolean {
  return files.stat(`${path}/pyvenv.cfg`) !== null;
}

/** Whether a folder that git ignores holds installed dependencies. */
function holdsDependencies(files: Folder, path: string): boolean {
  const name = basename(path);
  return [...DEPENDENCIES, "vendor"].includes(name) || name.endsWith(".egg-info") || isVirtualEnvironment(files, path);
}

/** The files at or below paths that git ignores, except those of dependencies and caches. */
export function outputsAmong(files: Folder, ignored: string[]): string[] {
  const outputs: string[] = [];
  const queue = outermost(ignored);
  for (const path of queue) {
    const stat = files.stat(path);
    if (!stat || CACHES.includes(basename(path)) || /\.py[co]$/.test(path) || holdsDependencies(files, path)) continue;
    if (stat.isFile() || stat.isSymbolicLink()) outputs.push(path);
    else if (!files.stat(`${path}/CACHEDIR.TAG`))
      for (const { name } of files.list(path)) queue.push(`${path}/${name}`);
  }
  return outputs;
}

/** The folders of installed dependencies among paths that git ignores. */
export function dependenciesAmong(files: Folder, ignored: string[]): string[] {
  const folders = ignored.map((path) => path.replace(/\/$/, ""));
  return outermost(folders.filter((path) => holdsDependencies(files, path) && files.stat(path)?.isDirectory()));
}

/** Git lists a folder in which everything is ignored, and then its entries too. */
function outermost(listed: string[]): string[] {
  const paths = listed.map((path) => path.replace(/\/$/, ""));
  const isListed = withinAny(paths);
  return paths.filter((path) => !path.includes("/") || !isListed(path.slice(0, path.lastIndexOf("/"))));
}
