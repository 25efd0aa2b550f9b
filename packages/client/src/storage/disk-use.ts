import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Usage } from "@roslin/bus";
import type { Session } from "@roslin/daemon";
import { readJson } from "@roslin/system";

/** A listing does not wait longer for its figures. The broker's count goes on where it stopped, the next time. */
const TIMEOUT_MS = 5000;
/** The count starts again after this long, since logs expire. */
const RECOUNT_MS = 86_400_000;
const FILE = "usage.json";

/** The bytes that each swarm takes in the broker and in this home, by its name. It is empty if they cannot be had in time. */
export async function diskUse(session: Session, only?: string): Promise<Map<string, number>> {
  if (session.connection.isWatcher) return new Map();
  const { home } = session.context;
  const keys = await session.call("keys", null);
  const swarms = Object.entries(keys).filter(([name]) => name === (only ?? name));
  const pathsOf = ([name, key]: [string, string]) =>
    [home.storeOf(key), home.sandboxesOf(key), home.workspaceOf(key), home.logsOf(name), home.reportOf(name)].filter(
      existsSync,
    );
  const [stored, sizes] = await Promise.all([storedBytes(session, keys), sizesOf(swarms.flatMap(pathsOf))]);
  if (!stored || !sizes) return new Map();
  const totalOf = (name: string, key: string) =>
    pathsOf([name, key]).reduce((sum, path) => sum + (sizes.get(path) ?? 0), stored[key] ?? 0);
  return new Map(swarms.map(([name, key]) => [name, totalOf(name, key)]));
}

async function storedBytes({ bus, context: { home } }: Session, keys: Record<string, string>) {
  const store = await bus.storeId();
  const known = readJson<Usage & { store: string; sinceMs: number }>(join(home.path, FILE));
  const isCurrent = known?.store === store && Date.now() - known.sinceMs < RECOUNT_MS;
  const usage = isCurrent ? known : { store, sinceMs: Date.now(), bytes: {}, counted: {} };
  const isWhole = await bus.measure(usage, keys, AbortSignal.timeout(TIMEOUT_MS));
  home.writeFile(FILE, JSON.stringify(usage));
  return isWhole ? usage.bytes : null;
}

/** `du` fails for a file that vanishes or cannot be read, and still prints the rest. */
function sizesOf(paths: string[]): Promise<Map<string, number> | null> {
  if (paths.length === 0) return Promise.resolve(new Map());
  return new Promise((resolve) => {
    execFile("du", ["-skx", ...paths], { env: { PATH: "/usr/bin:/bin" }, timeout: TIMEOUT_MS }, (error, stdout) => {
      const sizes = [...stdout.matchAll(/^(\d+)\t(.*)$/gm)].map(
        ([, kib, path = ""]) => [path, Number(kib) * 1024] as const,
      );
      resolve(error && typeof error.code !== "number" ? null : new Map(sizes));
    });
  });
}
