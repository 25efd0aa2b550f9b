import { join } from "node:path";
import { RoslinError } from "@roslin/base";
import { type Folder, parentsOf, toBytes, toText } from "@roslin/workspace";
import picomatch from "picomatch";
import type { Mask } from "./masks.ts";

/** Each is a mount, and a sandbox starts ever more slowly with more. */
const MAX_MOUNTS = 1000;
const UNSEARCHED = new Set([".git", "node_modules", ".venv"]);

/** The paths of a workspace that a goal's `protect` makes read-only. */
export class Protection {
  readonly covers: (path: string) => boolean;
  private readonly patterns: string[];

  constructor(readonly typed: string[]) {
    // As in a .gitignore, a wildcard with no folder applies at any depth.
    this.patterns = typed.map((pattern) =>
      picomatch.scan(pattern).isGlob && !pattern.includes("/") ? `**/${pattern}` : pattern,
    );
    const withContents = this.patterns.flatMap((pattern) => [pattern, `${pattern}/**`]);
    const isMatch = typed.length > 0 ? picomatch(withContents, { dot: true }) : () => false;
    this.covers = (path) => isMatch(path);
  }

  /**
   * Read-only mounts for what the patterns match in `files`, whose path on this machine is `root`. In a copy, checkpoints
   * take back what mounts do not prevent. In a shared workspace there is nothing else, so it needs more of them.
   */
  masks(files: Folder, root: string, isShared: boolean): Mask[] {
    const paths = new Set<string>();
    for (const pattern of this.patterns) {
      const { base, glob } = picomatch.scan(pattern, { unescape: true });
      if (isShared && glob === "**" && base) files.makeFolder(toBytes(base));
      for (const path of this.matchesBelow(files, toBytes(base))) paths.add(path);
    }
    const pins = new Set(isShared ? [...paths].flatMap(parentsOf).filter((path) => !this.covers(toText(path))) : []);
    if (paths.size + pins.size > MAX_MOUNTS && !isShared) return [];
    if (paths.size + pins.size > MAX_MOUNTS) {
      const fix = "Protect whole folders, or use an isolated workspace.";
      throw new RoslinError("setup", `"protect" matches over ${MAX_MOUNTS} separate paths. ${fix}`);
    }
    const mask = (kind: Mask["kind"], path: string): Mask => {
      const text = toText(path);
      return { kind, path: text, source: join(root, text), inode: files.stat(path)?.ino ?? 0 };
    };
    return [...[...pins].map((path) => mask("pinned", path)), ...[...paths].map((path) => mask("protected", path))];
  }

  /** A folder that matches stands for all that is in it. A link cannot be mounted over. */
  private *matchesBelow(files: Folder, path: string): Generator<string> {
    if (path && this.covers(toText(path))) {
      if (files.stat(path)?.isSymbolicLink() === false) yield path;
      return;
    }
    for (const { name, isFolder } of files.list(path)) {
      const child = path ? `${path}/${name}` : name;
      if (name !== ".git" && (this.covers(toText(child)) || (isFolder && !UNSEARCHED.has(name))))
        yield* this.matchesBelow(files, child);
    }
  }
}
