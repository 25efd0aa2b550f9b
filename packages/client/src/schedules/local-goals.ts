import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { NotifyTarget } from "@roslin/protocol";
import { type Home, isKey, readJson, replaceFile } from "@roslin/system";
import type { StartOptions } from "../api/options.ts";

/** What a schedule runs on this machine. It is kept in the home, so that no other member of a cluster can choose it. */
export interface LocalGoal {
  file: string;
  cwd: string;
  /** An absolute path. */
  envFile?: string;
  options: StartOptions;
  /** `ROSLIN_NOTIFY`, as it was when the schedule was added. */
  notifyVariable?: string;
  /** Who is told if the goal cannot even be read, as of the last time that it could. */
  targets?: NotifyTarget[];
  /** The files that decide what it runs. */
  sources: string[];
}

const FOLDER = "schedules";

export function saveLocalGoal(home: Home, key: string, goal: LocalGoal): void {
  replaceFile(join(home.folder(FOLDER), `${key}.json`), JSON.stringify(goal));
}

export function readLocalGoal(home: Home, key: string): LocalGoal | null {
  return isKey(key) ? readJson(join(home.path, FOLDER, `${key}.json`)) : null;
}

export function removeLocalGoal(home: Home, key: string): void {
  if (isKey(key)) rmSync(join(home.path, FOLDER, `${key}.json`), { force: true });
}

/** Schedules run with nobody looking, so no clone of any swarm may change their files, or read their keys. */
export function scheduledFiles(home: Home): { readOnly: string[]; hidden: string[] } {
  const goals = readdirSync(home.folder(FOLDER)).flatMap(
    (name) => readLocalGoal(home, name.replace(/\.json$/, "")) ?? [],
  );
  return { readOnly: goals.flatMap(({ sources }) => sources), hidden: goals.flatMap(({ envFile }) => envFile ?? []) };
}
