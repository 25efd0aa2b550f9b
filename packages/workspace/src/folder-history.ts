import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { hasCode, listNames, messageOf } from "@roslin/base";
import type { Snapshot, Span } from "@roslin/protocol";
import { type Env, randomId, readJson, replaceFile } from "@roslin/system";
import { type Copy, LIMITS } from "./copy.ts";
import { NEVER_SOURCE } from "./generated.ts";
import { toText } from "./paths.ts";
import { findRepository, headOf } from "./repository.ts";
import { Store } from "./store.ts";
import { borrowable, committedFiles, openUserFolder } from "./user-folder.ts";

interface Saved {
  /** The folder before and after each period of work that changed it. */
  spans: Span[];
  /** The folder when the present period began, if one has. */
  open: Snapshot | null;
  last: Snapshot | null;
  /** Why a period was not recorded. */
  gap: string | null;
}

/**
 * What a swarm has changed in a folder that it works in directly. The folder is saved when its clones start to work and
 * when they stop, so what the user changes in between is not put down to them. Nothing leaves this machine.
 */
export class FolderHistory {
  private readonly file: string;
  private readonly index: string;
  private readonly oversize = new Set<string>();
  private copy: Copy | null = null;

  /** `path` is where the history is kept. */
  constructor(
    private readonly path: string,
    private readonly workspace: { folder: string; hidden: string[] },
    private readonly env: Env,
  ) {
    this.file = join(path, "periods.json");
    this.index = join(path, `${randomId(4)}.index`);
  }

  get store(): Store {
    return new Store(this.path, this.env, null);
  }

  /** Begins a period, unless one is open. Returns what the user should know before work starts. */
  async begin(): Promise<string[]> {
    const saved = this.read();
    if (saved.open !== null) return [];
    try {
      const now = await this.snapshot(saved.last);
      this.write({ ...saved, open: now, last: now });
    } catch (error) {
      if (!(["too_large", "bad_input", "setup"] as const).some((code) => hasCode(error, code))) throw error;
      this.write({ ...saved, gap: messageOf(error) });
      return [
        `\`roslin diff\` and \`undo\` will not work, since the workspace cannot be saved first: ${messageOf(error)}`,
      ];
    }
    const large = listNames([...this.oversize].map(toText), 5);
    return large
      ? [`\`roslin undo\` cannot bring back a file of over ${LIMITS.fileBytes / 2 ** 20} MiB: ${large}`]
      : [];
  }

  async end(): Promise<void> {
    const saved = this.read();
    if (saved.open === null) return;
    const after = await this.snapshot(saved.open);
    const spans = after === saved.open ? saved.spans : [...saved.spans, { before: saved.open, after }];
    this.write({ ...saved, spans, open: null, last: after });
  }

  /** Every period that has changed the folder, including one that is still open. */
  async periods(): Promise<{ spans: Span[]; isOpen: boolean; gap: string | null }> {
    const { spans, open, gap } = this.read();
    const after = open && (await this.snapshot(open));
    const isOpen = open !== null && after !== null && after !== open;
    return { spans: isOpen ? [...spans, { before: open, after }] : spans, isOpen, gap };
  }

  close(): void {
    for (const file of [this.index, `${this.index}.excludes`]) rmSync(file, { force: true });
    this.copy = null;
  }

  private async snapshot(last: Snapshot | null): Promise<Snapshot> {
    const { workspace, env, index } = this;
    const repository = last === null ? await findRepository(workspace.folder, env) : null;
    const commit = repository && (await headOf(repository)).commit;
    const store = new Store(this.path, env, null, { borrowed: borrowable(repository, commit) });
    const onOversize = (path: string) => this.oversize.add(path);
    this.copy ??= openUserFolder(store, { ...workspace, index, excludes: NEVER_SOURCE, onOversize }).copy;
    return this.copy.localSnapshot(last ?? (await committedFiles(store, repository?.prefix ?? "", commit)));
  }

  private read(): Saved {
    return readJson<Saved>(this.file) ?? { spans: [], open: null, last: null, gap: null };
  }

  private write(saved: Saved): void {
    mkdirSync(this.path, { recursive: true });
    replaceFile(this.file, JSON.stringify(saved));
  }
}
