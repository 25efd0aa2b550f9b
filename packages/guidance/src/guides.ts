import { posix } from "node:path";
import { hasCode } from "@roslin/base";
import type { Guide } from "@roslin/protocol";
import { importsIn, isOnlyImports } from "./imports.ts";
import { SKILL_FOLDERS } from "./skills.ts";
import type { Entry, Tree } from "./tree.ts";

/** A folder's instructions are in the first of these that it has. */
export const GUIDE_FILES = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"];
const MAX_IMPORT_DEPTH = 5;
const MAX_FILES = 50;

export function hasGuidance(tree: Tree, folder: string): boolean {
  return [...GUIDE_FILES, ...SKILL_FOLDERS].some((name) => tree.find(posix.join(folder, name)).type !== "missing");
}

/** Collects the instructions of folders, with the files that they import. No file is taken twice. */
export class GuideReader {
  readonly guides: Guide[] = [];
  readonly warnings: string[] = [];
  /** Why each file that could not be read as text was left out, by its path. */
  readonly unreadable = new Map<string, string>();
  private readonly seen: Set<string>;

  /** `known` are the paths of files that the model has already, which may lie outside the tree. */
  constructor(
    private readonly tree: Tree,
    known: Iterable<string> = [],
  ) {
    this.seen = new Set(known);
  }

  /** The paths of the files that have been read or were known, including those that had nothing to show. */
  get paths(): string[] {
    return [...this.seen];
  }

  addFolder(folder: string): void {
    for (const name of GUIDE_FILES) {
      const path = posix.join(folder, name);
      const entry = this.tree.find(path);
      if (this.add(entry, path, [])) return;
    }
  }

  /** False if the entry is of no use. `importers` is the chain of files that led to it. */
  private add(entry: Entry, name: string, importers: string[]): boolean {
    if (entry.type === "missing" || entry.type === "folder") return false;
    if (entry.type !== "private" && this.seen.has(entry.path)) return true;
    const importedBy = importers.at(-1) ?? null;
    const label = importedBy === null ? name : `@${name} in ${importedBy}`;
    if (entry.type !== "file") return this.skip(`${label} is left out, because ${this.tree.whyUnread(entry)}`);
    if (importers.length > MAX_IMPORT_DEPTH)
      return this.skip(`${label} is left out, because imports go only ${MAX_IMPORT_DEPTH} deep`);
    if (importedBy !== null && this.guides.length >= MAX_FILES)
      return this.skip(`some imports of ${importedBy} are left out, because only ${MAX_FILES} files are shown at once`);

    this.seen.add(entry.path);
    const text = this.read(entry.path);
    if (!text) return false;
    // Imports are CLAUDE.md's convention. In an AGENTS.md, an @ within a sentence is only a mention.
    const isAgents = posix.basename(entry.path) === "AGENTS.md";
    const imports = importsIn(text, isAgents ? "alone" : "anywhere");
    const path = importedBy === null ? name : entry.path;
    const at = this.guides.push({ path, source: entry.path, text, isCut: false, importedBy }) - 1;
    const found = imports.map((typed) => this.add(this.findImport(entry.path, typed), typed, [...importers, path]));
    if (isOnlyImports(text) && found.every(Boolean)) this.guides.splice(at, 1);
    return true;
  }

  private findImport(importer: string, typed: string): Entry {
    if (typed.startsWith("~/")) return { type: "outside", path: typed };
    const entry = this.tree.find(posix.isAbsolute(typed) ? typed : `./${posix.dirname(importer)}/${typed}`);
    // TypeScript projects write their own modules so, as in `@/components`.
    return entry.type === "outside" && posix.isAbsolute(typed) && !typed.endsWith(".md") ? { type: "missing" } : entry;
  }

  private read(path: string): string | false {
    try {
      return this.tree.text(path).trim();
    } catch (error) {
      if (!hasCode(error, "bad_input")) throw error;
      this.unreadable.set(path, error.message);
      return this.skip(error.message);
    }
  }

  private skip(why: string): false {
    if (!this.warnings.includes(why)) this.warnings.push(why);
    return false;
  }
}
