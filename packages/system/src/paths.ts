import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/** Whether `path` is `folder` or lies below it. Both are absolute, and no link is followed. */
export function isWithin(path: string, folder: string): boolean {
  return folder === "/" || path === folder || path.startsWith(`${folder}/`);
}

/** An absolute path with every link followed, as far as it exists. */
export function realPathOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPathOf(dirname(path)), basename(path));
}

/** Whether `path` seems to lie in `folder`, and a link takes it elsewhere. */
export function leadsOutOf(folder: string, path: string): boolean {
  return isWithin(path, folder) && !isWithin(realPathOf(path), realPathOf(folder));
}
