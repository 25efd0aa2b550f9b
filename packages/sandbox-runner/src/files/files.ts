import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Redactor } from "@roslin/base";
import { describeEffect, type FileAction, type FileResult } from "@roslin/protocol";
import type { CloneDirectory } from "../directory.ts";
import type { EffectLog } from "../effect-log.ts";
import type { Sandbox } from "../sandbox.ts";
import { removeDraft } from "./access.ts";
import { findPaths, readListFile } from "./lists.ts";
import type { WorkspaceLocks } from "./locks.ts";
import { FileTools } from "./tools.ts";
import { SeenVersions } from "./versions.ts";

const LOST: FileResult = { state: "refused", why: "lost" };

interface Dependencies {
  openSandbox(): Promise<Sandbox>;
  effects: EffectLog;
  redactor: Redactor;
  directory: CloneDirectory;
  /** Null for an isolated workspace, which no other clone changes. */
  locks: WorkspaceLocks | null;
}

/** Serves one clone's calls about files. A change is logged as an effect, so it is made at most once. */
export class Files {
  constructor(private readonly deps: Dependencies) {}

  async run(id: string, file: FileAction): Promise<FileResult> {
    const { openSandbox, effects, redactor, directory, locks } = this.deps;
    const sandbox = await openSandbox();
    const tools = new FileTools(sandbox, new SeenVersions(directory.folder("seen")), redactor);
    if (file.action === "read") return tools.read(file);
    const draft = `.roslin-${directory.id.key.slice(0, 6)}-${directory.id.clone}-${id}`;
    const change = () => tools.change(file, draft);
    const result = await effects.once<FileResult>(id, describeEffect(file), LOST, async (begin) => {
      await begin();
      return locks ? locks.hold(sandbox.launch.folders.workspace, change) : change();
    });
    if (result.state === "refused" && result.why === "lost") await removeDraft(await openSandbox(), file.path, draft);
    return result;
  }

  async readList(path: string, isGlob: boolean) {
    const sandbox = await this.deps.openSandbox();
    return isGlob ? findPaths(sandbox, path) : readListFile(sandbox, this.deps.redactor, path);
  }

  async attach(name: string, text: string, encoding?: "base64"): Promise<{ path: string }> {
    const shared = await this.sharedFolder();
    writeFileSync(join(this.deps.directory.folder("shared", "mail"), basename(name)), text, encoding);
    return { path: `${shared}/mail/${basename(name)}` };
  }

  /** Reads part of a command's saved output. If possible it stops at a line end, so that no line is split. */
  excerpt(file: string, offset: number, length: number): { text: string; next: number | null } {
    const all = readFileSync(join(this.deps.directory.path, "shared", "output", basename(file)));
    const part = all.subarray(offset, offset + length);
    if (offset + length >= all.length) return { text: part.toString(), next: null };
    const end = part.lastIndexOf("\n") + 1 || part.length;
    return { text: part.toString("utf8", 0, end), next: offset + end };
  }

  /** The path, inside the sandbox, of the folder in which the runner puts files for the clone to read. */
  async sharedFolder(): Promise<string> {
    return (await this.deps.openSandbox()).handle.folders.shared;
  }
}
