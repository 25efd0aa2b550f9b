import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { compareTexts, hasCode, plural, RoslinError, suggest } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import { findModel } from "@roslin/goal-file";
import { Namespace, recall, splitNotes } from "@roslin/memory";
import {
  type Embedder,
  type Memory,
  type MemoryMatch,
  namespacesOf,
  type Project,
  parseNamespace,
  type SwarmSpec,
  storedNamespace,
} from "@roslin/protocol";
import { leadsOutOf, readTextFile } from "@roslin/system";
import { globSync } from "tinyglobby";
import type { NamespaceSummary } from "./api/memory.ts";
import { projectOf, wasRunFromHere } from "./project.ts";

const NOTES = "**/*.{md,markdown,mdx,txt,text,rst,org,adoc}";

export interface Added {
  added: number;
  /** How many duplicates were replaced, plus the pieces that a file no longer has. */
  replaced: number;
  /** The files that were skipped, each with the reason. */
  skipped: string[];
}

export function openNamespace(session: Session, stored: string): Namespace {
  session.requireWriter();
  return new Namespace(stored, session.bus.memories.open(stored));
}

/** Gives a goal's lead the memories that it came with. */
export async function seedMemories(session: Session, { clones, project }: SwarmSpec, texts: string[]): Promise<void> {
  const memory = clones.at(-1)?.memory;
  const [name] = memory ? namespacesOf(memory, project) : [];
  if (name === undefined || texts.length === 0) return;
  const namespace = openNamespace(session, name);
  for (const piece of texts.flatMap((text) => splitNotes(text))) await namespace.remember(piece, null);
}

/** A user's access to memory namespaces, from within the project of `folder`. */
export class Memories {
  private readonly project: Project;
  private readonly isExplicit: boolean;

  constructor(
    private readonly session: Session,
    folder?: string,
  ) {
    session.requireWriter();
    this.isExplicit = folder !== undefined;
    this.project = projectOf(session.context, resolve(session.context.cwd, folder ?? "."));
  }

  /** Lists the namespaces that can be named from here, or with `everywhere` those of every project. */
  async namespaces(everywhere = false): Promise<NamespaceSummary[]> {
    const found = new Map<string, NamespaceSummary>();
    const stored = await this.session.bus.memories.names();
    for (const each of everywhere ? stored : this.inReach(stored)) {
      const { name, project } = parseNamespace(each);
      const id = everywhere ? each : name;
      const memories = (found.get(id)?.memories ?? 0) + (await openNamespace(this.session, each).list()).length;
      const owner = everywhere && { project: project?.machine ? project.folder : null };
      if (memories > 0) found.set(id, { namespace: name, memories, ...owner });
    }
    return [...found.values()].sort((a, b) => compareTexts(a.namespace, b.namespace));
  }

  /** Refuses a name that has never held anything, since that is most likely a typo. */
  async requireKnown(name: string): Promise<void> {
    if ((await this.named(name)).length > 0) return;
    const names = (await this.namespaces()).map(({ namespace }) => namespace);
    const other = (await this.namespaces(true)).find(({ namespace }) => namespace === name)?.project;
    const usual = names.length > 0 ? suggest(name, names) : "There are none yet.";
    const fix = other ? `Another project has one: add --project ${other}` : usual;
    throw new RoslinError("not_found", `No namespace named "${name}" holds anything here. ${fix}`);
  }

  async list(name: string): Promise<Memory[]> {
    return (await Promise.all((await this.named(name)).map((namespace) => namespace.list()))).flat();
  }

  async forget(name: string, id: string): Promise<boolean> {
    return (await Promise.all((await this.named(name)).map((namespace) => namespace.forget(id)))).includes(true);
  }

  /** Clears a namespace, or with null every namespace of every project. Returns how many memories there were. */
  async clear(name: string | null): Promise<number> {
    const { session } = this;
    const all =
      name === null
        ? (await session.bus.memories.names()).map((each) => openNamespace(session, each))
        : await this.named(name);
    let count = 0;
    // A namespace of the same name that belongs to no project is spared, since other projects may still copy from it.
    const own = all.filter((each) => name?.includes("/") && parseNamespace(each.name).project);
    for (const namespace of own.length > 0 ? own : all) count += await namespace.clear();
    return count;
  }

  /** Gives this project the memories of that name which belong to no project, or else to the one in `from`. */
  async copy(name: string, from: string | undefined): Promise<number> {
    const folder =
      from === undefined ? undefined : projectOf(this.session.context, resolve(this.session.context.cwd, from)).folder;
    const isSource = (each: ReturnType<typeof parseNamespace>) => each.name === name && each.project?.folder === folder;
    const sources = (await this.session.bus.memories.names()).filter((each) => isSource(parseNamespace(each)));
    const memories = (await Promise.all(sources.map((each) => openNamespace(this.session, each).list()))).flat();
    if (memories.length === 0)
      throw new RoslinError("not_found", `There is no "${name}" to copy. See: roslin memory list --all`);
    await openNamespace(this.session, storedNamespace(name, this.project)).restore(memories);
    return memories.length;
  }

  async search(name: string, text: string, limit: number, embeddings?: string): Promise<MemoryMatch[]> {
    await this.requireKnown(name);
    const [namespaces, embedder] = [await this.named(name), await this.embedder(embeddings)];
    return recall(namespaces, { text, limit, embedder, waitMs: Infinity, warn: this.session.context.progress });
  }

  /** Adds a text, or the notes of a file or folder. Added again, a file replaces what it gave before. */
  async add(name: string, what: { text: string } | { path: string }, embeddings?: string): Promise<Added> {
    const [namespace, embedder] = [await this.toAddTo(name), await this.embedder(embeddings)];
    const addedIn = parseNamespace(namespace.name).project ? undefined : this.project.folder;
    const tally: Added = { added: 0, replaced: 0, skipped: [] };
    const store = async (text: string, source: string | null) => {
      const ids = new Set<string>();
      for (const piece of splitNotes(text)) {
        const before = namespace.size;
        const { id, merged } = await namespace.remember(piece, source, addedIn);
        ids.add(id);
        tally.added += namespace.size - before + merged.length;
        tally.replaced += merged.length;
      }
      return ids;
    };
    const earlier = await namespace.list();
    if ("text" in what && (await store(what.text, null)).size === 0)
      throw new RoslinError("bad_input", "There is nothing to add: the text is empty.");

    const kept = new Set<string>();
    const read = new Set<string | null>();
    for (const file of "path" in what ? this.notesAt(what.path, tally.skipped) : []) {
      const text = this.read(file, tally.skipped);
      if (text === null) continue;
      for (const id of await store(text, file)) kept.add(id);
      read.add(file);
    }
    for (const { id, source } of earlier)
      if (read.has(source) && !kept.has(id) && (await namespace.forget(id))) tally.replaced++;
    if (embedder) {
      this.session.context.progress(`Embedding ${plural(namespace.size, "piece")}…`);
      await namespace.embedAll(embedder);
    }
    return tally;
  }

  /**
   * This project's namespaces, and those that belong to none. A name that this project lacks may mean that of a
   * project that a goal has been run in from this folder, if only one has it.
   */
  private inReach(stored: string[]): string[] {
    const { folder: here } = this.project;
    const all = stored.map((each) => ({ each, ...parseNamespace(each) }));
    const isNear = (project: Project) =>
      project.folder === here || (!this.isExplicit && wasRunFromHere(this.session.context, project));
    const owners = new Map<string, Set<string>>();
    for (const { name, project } of all)
      if (project && isNear(project)) owners.set(name, (owners.get(name) ?? new Set()).add(project.folder));
    const isReached = ({ name, project }: (typeof all)[number]) =>
      !project?.machine || project.folder === here || (owners.get(name)?.size === 1 && isNear(project));
    return all.filter(isReached).map(({ each }) => each);
  }

  private async named(name: string): Promise<Namespace[]> {
    if (name.trim() === "") throw new RoslinError("bad_input", "The namespace's name is empty.");
    const stored = (await this.session.bus.memories.names()).filter((each) => parseNamespace(each).name === name);
    return this.inReach(stored).map((each) => openNamespace(this.session, each));
  }

  /** Only a default namespace has a "/" in its name, and those are never made outside a project. */
  private async toAddTo(name: string): Promise<Namespace> {
    const isOurs = ({ name: stored }: Namespace) => parseNamespace(stored).project?.machine === this.project.machine;
    const known = await this.named(name);
    const isShared = known.some((each) => each.name === name) && !name.includes("/");
    const own = isShared ? undefined : known.find(isOurs);
    return own ?? openNamespace(this.session, storedNamespace(name, name.includes("/") ? this.project : undefined));
  }

  private notesAt(typed: string, skipped: string[]): string[] {
    const path = resolve(this.session.context.cwd, typed);
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
    const files = globSync(NOTES, { cwd: path, ignore: ["**/node_modules/**"], caseSensitiveMatch: false });
    // A link may have come with a cloned repository, and lead to any file of the user's.
    const notes = files
      .sort()
      .map((file) => join(path, file))
      .filter((file) => {
        if (!leadsOutOf(path, file)) return true;
        skipped.push(`${file} is a link that leads out of the folder. To add it, name it.`);
        return false;
      });
    if (files.length > 0) return notes;
    throw new RoslinError("bad_input", `${path} holds no notes. They are files that fit ${NOTES}.`);
  }

  private read(file: string, skipped: string[]): string | null {
    try {
      return readTextFile(file);
    } catch (error) {
      if (!hasCode(error, "bad_input") && !hasCode(error, "too_large")) throw error;
      skipped.push(error.message);
      return null;
    }
  }

  private async embedder(name: string | undefined): Promise<Embedder | null> {
    const { cwd, env, progress } = this.session.context;
    if (name === undefined) return null;
    return (await import("@roslin/models/embeddings")).openEmbedder(
      findModel(name, {}, { folder: cwd, cwd, env }),
      env,
      progress,
    );
  }
}
