/** A file of standing instructions, as far as a model is shown it. */
export interface Guide {
  /** Its path from the workspace, which begins with `../` for a file above that. */
  path: string;
  /** The same path with its links resolved, by which it is known to have been shown. */
  source: string;
  text: string;
  isCut: boolean;
  /** The file that names this one as `@path`, if one does. */
  importedBy: string | null;
  /** Where the sandbox has a copy, for a file that lies above the workspace. */
  copy?: string;
}

/** An Agent Skill. `file` is the path of its SKILL.md. */
export interface Skill {
  name: string;
  description: string;
  file: string;
}

/** What a project adds to the system prompt. */
export interface Guidance {
  /** The outermost comes first. */
  guides: Guide[];
  skills: Skill[];
  warnings: string[];
}

/** Asks, along with a command or a file action, for the instructions of the folders that it works in. */
export interface FolderGuidesRequest {
  /** The sources of those that the conversation holds already. */
  shown: string[];
  maxChars: number;
}

export type FolderGuides = Pick<Guidance, "guides" | "warnings">;
