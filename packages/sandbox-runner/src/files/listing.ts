import { type Folder, toText } from "@roslin/workspace";

const FILES_SHOWN = 20;

/** This runs outside the sandbox, so it reads only names and follows no link. */
export function listWorkspace(workspace: Folder): string[] {
  return workspace
    .list("")
    .filter(({ name }) => !name.startsWith("."))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .slice(0, FILES_SHOWN)
    .map(({ name, isFolder }) => toText(name).replace(/\p{Cc}/gu, "?") + (isFolder ? "/" : ""));
}
