import { join, relative } from "node:path";
import { type Redactor, RoslinError } from "@roslin/base";
import { findSkills, fitGuides, fitSkills, GuideReader, hasGuidance, Tree, uniqueByName } from "@roslin/guidance";
import {
  type FolderGuides,
  type FolderGuidesRequest,
  type Guidance,
  type Guide,
  isolates,
  type SandboxConfig,
} from "@roslin/protocol";
import { realPathOf } from "@roslin/system";
import { Folder } from "@roslin/workspace";
import { INSIDE, type LaunchOptions } from "../kinds/kind.ts";
import type { Attached } from "../workspaces/workspace.ts";
import type { Bundles } from "./bundles.ts";
import { foldersOn } from "./places.ts";

const MAX_PATH_BYTES = 4096;

/** A clone's workspace, whether or not its sandbox is running. */
export interface Site {
  launch: LaunchOptions;
  attached: Attached;
}

/** Finds the standing instructions and the skills of one clone. It needs no running sandbox. */
export class CloneGuidance {
  /** `warned` is shared by the runner's clones, so that a swarm hears of a bad file once. */
  constructor(
    private readonly bundles: Bundles,
    private readonly warned: Set<string>,
    private readonly redactor: Redactor,
  ) {}

  exists(site: Site, config: SandboxConfig): boolean {
    return Boolean(config.workspace.guidance || config.skills?.length) || hasGuidance(treeOf(site, config), "");
  }

  /** What goes in the system prompt. Nothing in it depends on which clone of the swarm asks. */
  async forPrompt(site: Site, config: SandboxConfig, maxChars: { guides: number; skills: number }): Promise<Guidance> {
    const { tree, above, named, root } = await this.readRoot(site, config);
    const fault = root.unreadable.get("AGENTS.md");
    if (fault) throw new RoslinError("setup", fault);
    const own = findSkills(tree, "", above.sources);
    // Without isolation, each copy of the workspace has a path of its own.
    const { spec, workspacePath } = site.launch;
    const base = isolates(spec.kind) || config.workspace.mode === "shared" ? workspacePath : "";
    const inWorkspace = own.skills.map((skill) => ({ ...skill, file: join(base, skill.file) }));
    const listed = fitSkills(
      this.redactor.deep(uniqueByName([...named, ...inWorkspace, ...above.skills])),
      maxChars.skills,
    );
    const shown = this.fit([...above.guides, ...root.guides], maxChars.guides);
    const warnings = this.newWarnings(site, [root, shown, own, listed]);
    return { guides: shown.guides, skills: listed.skills, warnings };
  }

  /** The instructions of the folders that hold the shell's present folder or any of `paths`, if they are new. */
  async forFolders(
    site: Site,
    config: SandboxConfig,
    paths: string[],
    { shown, maxChars }: FolderGuidesRequest,
  ): Promise<FolderGuides | undefined> {
    const tree = treeOf(site, config);
    const folders = foldersOn(tree, shellFolderOf(site.launch), paths);
    const read = (known: string[]) => {
      const reader = new GuideReader(tree, known);
      for (const folder of folders) reader.addFolder(folder);
      return reader;
    };
    // An ordinary step ends here, after a few look-ups for each folder.
    const first = read(shown);
    if (first.guides.length === 0 && first.warnings.length === 0) return undefined;
    const reader = read([...shown, ...(await this.readRoot(site, config)).root.paths]);
    const fitted = this.fit(reader.guides, maxChars);
    return { guides: fitted.guides, warnings: this.newWarnings(site, [reader, fitted]) };
  }

  private async readRoot(site: Site, config: SandboxConfig) {
    const { key, spec } = site.launch;
    const { above, named } = await this.bundles.open(key, config, isolates(spec.kind));
    const tree = treeOf(site, config);
    const root = new GuideReader(
      tree,
      above.guides.flatMap(({ path, source }) => [path, source]),
    );
    root.addFolder("");
    return { tree, above, named, root };
  }

  /** Secrets are masked first, since a cut could leave half of one. */
  private fit(guides: Guide[], maxChars: number) {
    return fitGuides(this.redactor.deep(guides), maxChars);
  }

  private newWarnings({ launch }: Site, sources: { warnings: string[] }[]): string[] {
    const isNew = (id: string) => !this.warned.has(id) && this.warned.add(id);
    return sources.flatMap(({ warnings }) => warnings).filter((warning) => isNew(`${launch.key} ${warning}`));
  }
}

function treeOf({ launch, attached }: Site, { workspace }: SandboxConfig): Tree {
  // Some file systems ignore case.
  const hidden = () =>
    [attached.folder, workspace.path ?? attached.folder].flatMap((root) =>
      launch.hidden.map((path) => `${relative(realPathOf(root), realPathOf(path)).toLowerCase()}/`),
    );
  return new Tree(attached.files, {
    name: "the workspace",
    roots: [launch.workspacePath, ...(isolates(launch.spec.kind) ? [INSIDE.workspace] : [])],
    isPrivate: (path) => hidden().some((each) => `${path.toLowerCase()}/`.startsWith(each)),
  });
}

/** Where the clone's next command starts. A clone can write anything to this file, so it is only a hint. */
function shellFolderOf({ folders, workspacePath }: LaunchOptions): string {
  try {
    return new Folder(folders.state).head("folder", MAX_PATH_BYTES)?.toString().split("\n")[0] || workspacePath;
  } catch {
    return workspacePath;
  }
}
