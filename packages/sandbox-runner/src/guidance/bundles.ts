import { join, posix } from "node:path";
import { Memo, RoslinError } from "@roslin/base";
import type { Bus } from "@roslin/bus";
import { parseBundle, unpack } from "@roslin/guidance";
import type { Guide, SandboxConfig, Skill } from "@roslin/protocol";
import { Folder } from "@roslin/workspace";
import type { SwarmFolders } from "../swarm-folders.ts";

const HASH = /^[\da-f]{64}$/;

/** What a bundle offers, with paths that hold in a sandbox. */
export interface Unpacked {
  guides: Guide[];
  skills: Skill[];
  /** Where the SKILL.md files came from, as paths from the workspace. */
  sources: string[];
}

const NOTHING: Unpacked = { guides: [], skills: [], sources: [] };

/** Puts the instructions and skills from outside a workspace where all the sandboxes of its swarm can read them. */
export class Bundles {
  private readonly unpacked = new Memo<Unpacked>();

  constructor(
    private readonly bus: Bus,
    private readonly folders: SwarmFolders,
  ) {}

  /** `above` comes from the repository around the workspace, and `named` from the goal's `skills`. */
  async open(key: string, { workspace, skills = [] }: SandboxConfig, hasMounts: boolean) {
    const open = (hash: string) =>
      this.unpacked.get([key, hash, hasMounts].join("/"), () => this.unpack(key, hash, hasMounts));
    const [above, named] = await Promise.all([
      workspace.guidance === undefined ? NOTHING : open(workspace.guidance),
      Promise.all(skills.map(open)),
    ]);
    // A clone's own come last in its spec, and win over those of the whole goal.
    return { above, named: named.toReversed().flatMap((each) => each.skills) };
  }

  private async unpack(key: string, hash: string, hasMounts: boolean): Promise<Unpacked> {
    if (!HASH.test(hash)) throw new RoslinError("setup", "That is not the hash of a bundle of skills.");
    const bundle = parseBundle(Buffer.from(await this.bus.blobs.get(key, hash)).toString());
    const { outside, inside } = this.folders.readOnly(key, hasMounts, join("guidance", hash.slice(0, 8)));
    unpack(bundle, new Folder(outside));
    const fromWorkspace = (path: string) => posix.relative(`/${bundle.workspace}`, `/${path}`);
    return {
      guides: bundle.guides.map(({ path, source, importedBy, ...rest }) => ({
        ...rest,
        path: fromWorkspace(path),
        source: fromWorkspace(source),
        importedBy: importedBy && fromWorkspace(importedBy),
        copy: join(inside, path),
      })),
      skills: bundle.skills.map((skill) => ({ ...skill, file: join(inside, skill.file) })),
      sources: bundle.skills.map(({ file }) => fromWorkspace(file)),
    };
  }
}
