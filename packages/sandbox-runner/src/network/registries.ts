import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { authorityOf, type Env, hostOf, isRegistrySetting, isWithin, pick, portOf, realPathOf } from "@roslin/system";
import { filterSettings, readIfFile, readSettingsFiles } from "../tool-settings.ts";

/**
 * The package registries that the user has configured, as `HOST:PORT`. A sandbox may reach them even if they are
 * private, so no setting counts that a repository or a clone could have written.
 */
export function registriesOf(env: Env, workspace: string | null, aptFolder = "/etc/apt"): string[] {
  const isInWorkspace = (path: string) => workspace !== null && isWithin(path, realPathOf(workspace));
  const files = readSettingsFiles(env)
    .filter(({ source }) => !isInWorkspace(realPathOf(source)) && !isInWorkspace(realPathOf(dirname(source))))
    .map(({ text, keys, isNested }) => filterSettings(text, keys, (_, value) => value, isNested));
  // A package manager that starts a program exports its settings, among them those of the project's own .npmrc.
  const isExported = (name: string) => env.npm_config_user_agent !== undefined && name.startsWith("npm_config_");
  const variables = Object.values(pick(env, (name) => isRegistrySetting(name) && !isExported(name)));
  const urls = [...files, ...variables, ...aptSources(aptFolder)].join("\n").match(/https?:\/\/[^\s"',|]+/g) ?? [];
  const parsed = urls.flatMap((url) => URL.parse(url) ?? []);
  return [...new Set(parsed.map((url) => authorityOf(hostOf(url), portOf(url))))];
}

function aptSources(folder: string): string[] {
  const parts = join(folder, "sources.list.d");
  const names = existsSync(parts) ? readdirSync(parts).filter((name) => /\.(list|sources)$/.test(name)) : [];
  const paths = [join(folder, "sources.list"), ...names.map((name) => join(parts, name))];
  return paths.flatMap((path) => readIfFile(path)?.match(/^\s*(deb|URIs:)[^#\n]*/gim) ?? []);
}
