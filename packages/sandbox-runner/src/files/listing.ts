import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import type { SandboxFacts } from "@roslin/protocol";

export const GUIDE = "AGENTS.md";
const FILES_SHOWN = 20;

/** This runs outside the sandbox, so it reads only names and follows no link. */
export async function listWorkspace(workspace: string): Promise<Pick<SandboxFacts, "files" | "hasGuide">> {
  const [entries, guide] = await Promise.all([
    readdir(workspace, { withFileTypes: true }).catch(() => []),
    lstat(join(workspace, GUIDE)).catch(() => null),
  ]);
  const files = entries
    .filter(({ name }) => !name.startsWith("."))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .slice(0, FILES_SHOWN)
    .map((entry) => entry.name.replace(/\p{Cc}/gu, "?") + (entry.isDirectory() ? "/" : ""));
  return { files, hasGuide: guide !== null };
}
