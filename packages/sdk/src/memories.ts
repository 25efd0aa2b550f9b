import { statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { findModel } from "@roslin/goal-file";
import { readTextFile } from "@roslin/machine";
import { Namespace, recall, splitNotes } from "@roslin/memory";
import {
  type Embedder,
  hasCode,
  plural,
  type Recollection,
  RoslinError,
  type SwarmSpec,
  suggest,
} from "@roslin/protocol";
import { globSync } from "tinyglobby";
import type { Client } from "./client.ts";

const NOTES = "**/*.{md,markdown,mdx,txt,text,rst,org,adoc}";

export interface Added {
  added: number;
  /** Near-duplicates that were replaced, and pieces that a file no longer has. */
  replaced: number;
  /** Files that were passed over, with the reason. */
  skipped: string[];
}

/** Gives a goal's lead the memories that it came with. */
export async function implant(client: Client, { clones }: SwarmSpec, texts: string[]): Promise<void> {
  const name = clones.at(-1)?.memory?.own;
  if (name === undefined || texts.length === 0) return;
  const namespace = new Memories(client).open(name);
  for (const piece of texts.flatMap((text) => splitNotes(text))) await namespace.remember(piece, null);
}

/** A person's access to the namespaces of a stack. */
export class Memories {
  constructor(private readonly client: Client) {}

  async namespaces(): Promise<{ namespace: string; memories: number }[]> {
    const found: { namespace: string; memories: number }[] = [];
    for (const namespace of await this.client.shelves.names()) {
      const memories = (await this.open(namespace).list()).length;
      if (memories > 0) found.push({ namespace, memories });
    }
    return found;
  }

  open(name: string): Namespace {
    if (name.trim() === "") throw new RoslinError("bad_input", "The namespace's name is empty.");
    return new Namespace(name, this.client.shelves.open(name));
  }

  /** One that has never held anything is more likely a slip than what was meant. */
  async existing(name: string): Promise<Namespace> {
    const names = await this.client.shelves.names();
    if (names.includes(name)) return this.open(name);
    const fix = names.length > 0 ? suggest(name, names) : "There are none yet.";
    throw new RoslinError("not_found", `No namespace named "${name}" holds anything. ${fix}`);
  }

  async search(name: string, text: string, limit: number, embeddings?: string): Promise<Recollection[]> {
    const [namespace, embedder] = [await this.existing(name), await this.embedder(embeddings)];
    return recall([namespace], { text, limit, embedder, patienceMs: Infinity, warn: this.client.context.progress });
  }

  /** Adds a text, or the notes of a file or folder. Added again, a file replaces what it gave before. */
  async add(name: string, what: { text: string } | { path: string }, embeddings?: string): Promise<Added> {
    const [namespace, embedder] = [this.open(name), await this.embedder(embeddings)];
    const tally: Added = { added: 0, replaced: 0, skipped: [] };
    const store = async (text: string, source: string | null) => {
      const ids = new Set<string>();
      for (const piece of splitNotes(text)) {
        const before = namespace.size;
        const { id, merged } = await namespace.remember(piece, source);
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
    for (const file of "path" in what ? this.notesAt(what.path) : []) {
      const text = this.read(file, tally.skipped);
      if (text === null) continue;
      for (const id of await store(text, file)) kept.add(id);
      read.add(file);
    }
    for (const { id, source } of earlier)
      if (read.has(source) && !kept.has(id) && (await namespace.forget(id))) tally.replaced++;
    if (embedder) {
      this.client.context.progress(`Embedding ${plural(namespace.size, "piece")}…`);
      await namespace.embedAll(embedder);
    }
    return tally;
  }

  private notesAt(typed: string): string[] {
    const path = resolve(this.client.context.cwd, typed);
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
    const files = globSync(NOTES, { cwd: path, ignore: ["**/node_modules/**"], caseSensitiveMatch: false });
    if (files.length > 0) return files.sort().map((file) => join(path, file));
    throw new RoslinError("bad_input", `${path} holds no notes. They are files that fit ${NOTES}.`);
  }

  private read(file: string, skipped: string[]): string | null {
    try {
      const text = readTextFile(file);
      if (!text.includes("\0")) return text;
      skipped.push(`${relative(this.client.context.cwd, file)} is not text.`);
    } catch (error) {
      if (!hasCode(error, "bad_input") && !hasCode(error, "too_large")) throw error;
      skipped.push((error as Error).message);
    }
    return null;
  }

  private async embedder(name: string | undefined): Promise<Embedder | null> {
    const { cwd, env, progress } = this.client.context;
    if (name === undefined) return null;
    return (await import("@roslin/models/embeddings")).openEmbedder(
      findModel(name, {}, { folder: cwd, cwd, env }),
      env,
      progress,
    );
  }
}
