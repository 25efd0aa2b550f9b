import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** A path within Roslin's own files, whether this code runs from a bundle or from source. */
export function installed(...parts: string[]): string {
  for (let folder = dirname(fileURLToPath(import.meta.url)); ; folder = dirname(folder)) {
    if (existsSync(join(folder, "configs", "prompts"))) return join(folder, ...parts);
    if (folder === dirname(folder)) throw new Error("Roslin's configs folder is missing. Install Roslin again.");
  }
}

export function installedVersion(): string {
  return (JSON.parse(readFileSync(installed("package.json"), "utf8")) as { version: string }).version;
}
