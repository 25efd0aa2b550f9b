import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { SwarmState } from "@roslin/state";
import type { Home } from "@roslin/system";

/** These folders are listed as one entry each, and not searched. */
const BULK = new Set(["node_modules", ".venv", "venv", "__pycache__"]);

/**
 * The files that have been made or changed since a swarm began, shallowest first. Null unless the swarm works directly
 * in a folder of this machine.
 */
export function changedInPlace(home: Home, { spec, createdAtMs: sinceMs }: SwarmState): string[] | null {
  const { path: workspace, origin, machine } = spec.workspace;
  if (origin !== null || workspace === null || machine !== home.machineId()) return null;
  const changed: string[] = [];
  const queue = namesIn(workspace);
  for (const path of queue) {
    if (path === ".git" || path.endsWith("/.git")) continue;
    const stat = attempt(() => lstatSync(join(workspace, path)));
    const isBulk = BULK.has(path.slice(path.lastIndexOf("/") + 1));
    if (stat?.isDirectory() && !isBulk)
      for (const name of namesIn(join(workspace, path))) queue.push(`${path}/${name}`);
    else if (stat && stat.ctimeMs >= sinceMs) changed.push(stat.isDirectory() ? `${path}/` : path);
  }
  return changed;
}

function namesIn(folder: string): string[] {
  return attempt(() => readdirSync(folder).sort()) ?? [];
}

/** A file can vanish, or be closed to us. Neither is worth spoiling the summary of a run for. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
