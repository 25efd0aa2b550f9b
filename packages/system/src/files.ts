import { closeSync, fsyncSync, linkSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { randomId } from "./ids.ts";

/** Readers see the old content or the new, never a part, even after a power cut. */
export function replaceFile(path: string, content: string | Uint8Array): void {
  renameSync(draft(path, content, true), path);
}

/** Makes a file with all of its content, unless it exists. Of several processes that try, exactly one gets true. */
export function createOnce(path: string, content: string, { flush = false } = {}): boolean {
  const temporary = draft(path, content, flush);
  try {
    linkSync(temporary, path);
    if (flush) flushFolder(dirname(path));
    return true;
  } catch (error) {
    if (errnoOf(error) !== "EEXIST") throw error;
    return false;
  } finally {
    rmSync(temporary);
  }
}

/** The content of a JSON file that Roslin wrote, or null if there is no such file or a power cut emptied it. */
export function readJson<T>(path: string): T | null {
  try {
    return JSON.parse(readFileSync(path, "utf8")) as T;
  } catch (error) {
    if (error instanceof SyntaxError || errnoOf(error) === "ENOENT") return null;
    throw error;
  }
}

export function errnoOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

/** A new name survives a power cut only once its folder has been flushed too. */
function flushFolder(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function draft(path: string, content: string | Uint8Array, flush: boolean): string {
  const temporary = `${path}.${randomId(4)}.tmp`;
  writeFileSync(temporary, content, { mode: 0o600, flush });
  return temporary;
}
