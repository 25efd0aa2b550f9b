import { lstatSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { RoslinError, Serial } from "@roslin/base";
import type { Snapshot, Workspace } from "@roslin/protocol";
import { type Env, removeTree, runProgram } from "@roslin/system";
import {
  Copy,
  Folder,
  IndexScanner,
  isVirtualEnvironment,
  OverlayScanner,
  stampOf,
  TEST_CACHES,
  toBytes,
} from "@roslin/workspace";
import type { CloneDirectory } from "../directory.ts";
import { MountNamespace } from "./mount-namespace.ts";
import type { CopySource } from "./source.ts";

const COPY_TIMEOUT_MS = 1_800_000;

/** How a copy is stored. With no layout, it is a plain folder. */
export interface Layout {
  /** Its files are an overlay on those that were sent. */
  isOverlay: boolean;
  /** The user's folders of dependencies that are mounted in it, each as an overlay. */
  overlaid: string[];
}

interface OpenFolder {
  copy: Copy;
  namespace: MountNamespace | null;
  /** The state of the user's dependencies when they were mounted. */
  stamp: string;
}

interface BuildOptions {
  /** Whether overlays can be used for the dependencies, and for the files too. */
  canOverlay: boolean;
  mayBeOverlay: boolean;
  /** Its sandbox has it at the user's own path, without which a virtual environment would run the user's code. */
  isAtOwnPath: boolean;
}

/** The folder of an isolated copy, on disk: a plain one or an overlay, with the user's dependencies in it. */
export class CopyFolder {
  readonly path: string;
  /** A git index with the timestamps that its files were made with, and the snapshot that it lists. */
  index: { file: string; snapshot: Snapshot } | null = null;
  private readonly queue = new Serial();
  private opened: OpenFolder | null = null;
  private plainCopy: Copy | null = null;
  /** It is known to hold so many files that nobody should wait for them to be deleted. */
  private isLarge = false;

  constructor(
    private readonly directory: CloneDirectory,
    private readonly source: CopySource,
    private readonly workspace: Workspace,
    private readonly env: Env,
  ) {
    this.path = join(directory.path, "copy", workspace.repository?.prefix ?? "").replace(/\/$/, "");
    if (!`${this.path}/`.startsWith(join(directory.path, "copy/")))
      throw new RoslinError("bad_input", "That is not the path of a folder in a repository.");
  }

  async build(snapshot: Snapshot, { canOverlay, mayBeOverlay, isAtOwnPath }: BuildOptions): Promise<Layout> {
    const { source } = this;
    await this.delete();
    mkdirSync(this.path, { recursive: true });
    const dependencies = this.dependencies(isAtOwnPath);
    const hasManyFiles = await source.isLarge();
    const isOverlay = canOverlay && mayBeOverlay && hasManyFiles;
    const layout = { isOverlay, overlaid: canOverlay ? dependencies : [] };
    if (isOverlay) {
      const { copy } = await this.open(layout);
      // Git looks for new files in the upper layer alone, so every .gitignore has to be there.
      for (const path of (await source.files()).filter((each) => /(^|\/)\.gitignore$/.test(each))) {
        const file = copy.files.read(path);
        if (file) copy.files.write(path, file, true);
      }
      await copy.move(source.origin, snapshot);
    } else {
      const scanner = new IndexScanner(source.store, this.scanSettings(this.path));
      this.isLarge = hasManyFiles || (!canOverlay && dependencies.length > 0);
      await scanner.checkOut(snapshot);
      await Promise.all([
        hasManyFiles && scanner.ageIndex(),
        canOverlay || this.copyDependencies(dependencies, new Folder(this.path)),
      ]);
      this.index = { file: this.scanSettings(this.path).index, snapshot };
      this.plainCopy = this.copyOf(this.path, scanner);
    }
    return layout;
  }

  /** Mounts the folder, unless it is mounted. */
  open(layout: Layout | undefined): Promise<OpenFolder> {
    return this.queue.run(async () => {
      if (!this.opened || this.opened.namespace?.isClosed) this.opened = await this.mount(layout);
      return this.opened;
    });
  }

  /** Whether the user has changed their dependencies since `opened`. What an overlay then shows is undefined. */
  isStale(opened: OpenFolder, layout: Layout | undefined): boolean {
    return opened.namespace !== null && (opened.namespace.isClosed || opened.stamp !== this.stampOf(layout?.overlaid));
  }

  /** Turns an overlay into a plain folder, in which folders can be renamed. No sandbox may be using it. */
  async flatten(layout: Layout): Promise<Layout> {
    await this.close();
    // From here the folder is the empty mount point, unless an earlier try was interrupted.
    await removeTree(this.path);
    mkdirSync(this.path, { recursive: true });
    const { copy } = await this.open({ ...layout, overlaid: [] });
    await copyTree(`${copy.files.root}/.`, this.path, this.env);
    await this.close();
    this.isLarge = true;
    return { ...layout, isOverlay: false };
  }

  close(): Promise<void> {
    return this.queue.run(async () => {
      await this.opened?.namespace?.close();
      this.opened = null;
    });
  }

  async delete(): Promise<void> {
    await this.close();
    this.plainCopy = null;
    if (this.isLarge) this.source.trash(join(this.directory.path, "copy"));
    this.isLarge = false;
    await this.directory.clear("copy", "copy.index", "layers");
    await this.source.releaseLower(this.directory.id.clone);
  }

  private async mount({ isOverlay, overlaid }: Layout = { isOverlay: false, overlaid: [] }): Promise<OpenFolder> {
    const { source, directory, path } = this;
    const plain = () => (this.plainCopy ??= this.copyOf(path, new IndexScanner(source.store, this.scanSettings(path))));
    if (!isOverlay && overlaid.length === 0) return { copy: plain(), namespace: null, stamp: "" };

    const namespace = await MountNamespace.open(this.env);
    try {
      const copy = isOverlay ? await this.mountFiles(namespace) : plain();
      const stamp = this.stampOf(overlaid);
      for (const [at, folder] of overlaid.entries()) {
        const layer = join(directory.path, "layers", `dependencies-${at}`);
        // A clone may have put a link where the folder was.
        if (source.userFolder === null || !copy.files.makeFolder(toBytes(folder))) continue;
        const isMounted = await namespace.overlay(join(source.userFolder, folder), layer, join(path, folder));
        if (!isMounted && copy.files.list(toBytes(folder)).length === 0)
          await this.copyDependencies([folder], copy.files);
      }
      return { copy, namespace, stamp };
    } catch (error) {
      await namespace.close();
      throw error;
    }
  }

  private async mountFiles(namespace: MountNamespace): Promise<Copy> {
    const { source, directory, path } = this;
    const lower = await source.acquireLower(directory.id.clone);
    const layer = join(directory.path, "layers", "files");
    if (!(await namespace.overlay(lower.folder, layer, path)))
      throw new RoslinError("setup", `The overlay of ${path} can no longer be mounted.`);
    this.index = { file: lower.index, snapshot: source.origin };
    const layers = {
      snapshot: source.origin,
      lower: new Folder(lower.folder),
      merged: new Folder(namespace.reach(path)),
    };
    return this.copyOf(
      layers.merged.root,
      new OverlayScanner(source.store, layers, this.scanSettings(join(layer, "upper"))),
    );
  }

  /** Those of the user's folders of dependencies that this copy can use. */
  private dependencies(isAtOwnPath: boolean): string[] {
    const { userFolder } = this.source;
    const files = new Folder(userFolder ?? "");
    return (userFolder === null ? [] : (this.workspace.dependencies ?? [])).filter(
      (folder) =>
        files.stat(toBytes(folder))?.isDirectory() && (isAtOwnPath || !isVirtualEnvironment(files, toBytes(folder))),
    );
  }

  private async copyDependencies(folders: string[], files: Folder): Promise<void> {
    for (const folder of folders) {
      const from = join(this.source.userFolder ?? "", folder);
      if (files.makeFolder(toBytes(folder)) && lstatSync(from, { throwIfNoEntry: false }))
        await copyTree(`${from}/.`, join(files.root, folder), this.env);
    }
  }

  /** Installing or removing a package changes the folder that holds the packages. */
  private stampOf(folders: string[] = []): string {
    const files = new Folder(this.source.userFolder ?? "");
    const holders = folders
      .map(toBytes)
      .flatMap((folder) => [
        folder,
        ...files.list(`${folder}/lib`).map(({ name }) => `${folder}/lib/${name}/site-packages`),
      ]);
    return holders.map((folder) => stampOf(files.stat(folder))).join(" ");
  }

  private copyOf(root: string, scanner: IndexScanner | OverlayScanner): Copy {
    return new Copy(this.source.store, new Folder(root), scanner, { author: this.directory.id.clone });
  }

  private scanSettings(folder: string) {
    return { folder, index: join(this.directory.path, "copy.index"), excludes: excludesOf(this.workspace) };
  }
}

/** The user's dependencies stay ignored, whatever a clone does to a .gitignore. */
export function excludesOf({ excludes = [], dependencies = [] }: Workspace): string[] {
  return [...TEST_CACHES, ...excludes, ...dependencies.map((folder) => `/${folder.replace(/[\\*?[]/g, "\\$&")}/`)];
}

/** It shares the files' blocks where the disk can. */
async function copyTree(from: string, to: string, env: Env): Promise<void> {
  const flags = process.platform === "darwin" ? ["-cpR"] : ["-a", "--no-preserve=ownership", "--reflink=auto"];
  await runProgram("cp", [...flags, from, to], { env, timeout: COPY_TIMEOUT_MS });
}
