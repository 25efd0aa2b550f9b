import { withoutCredentials } from "@roslin/system";
import type { Git } from "../git.ts";
import { toText } from "../paths.ts";

export type Setting = [key: string, value: string];

/** The settings that run no program, name no file and hold no credential, except within a URL. */
const INERT = new RegExp(
  `^(${[
    "(user|author|committer)\\.(name|email)",
    "core\\.(autocrlf|eol|safecrlf|quotepath|whitespace|abbrev|commentchar)",
    "core\\.(filemode|ignorecase|symlinks|precomposeunicode|repositoryformatversion|bare|logallrefupdates)",
    "extensions\\.(objectformat|refstorage)",
    "init\\.defaultbranch",
    "pull\\.(rebase|ff)|push\\.(default|autosetupremote)|fetch\\.prune|merge\\.(ff|conflictstyle)",
    "rebase\\.(autosquash|autostash)|diff\\.(algorithm|renames|context)|commit\\.cleanup|color\\.ui",
    "branch\\..+\\.(remote|merge|rebase)",
    "remote\\..+\\.(url|pushurl|fetch|promisor|partialclonefilter)",
    "submodule\\.(.+\\.)?(url|active)",
  ].join("|")})$`,
  "s",
);
/** These are safe to obey inside a sandbox, though not on the user's machine if a clone has written them. */
const FOR_SANDBOX = /^(alias\.[^.]+|url\..+\.(push)?insteadof|http\.(.+\.)?(sslverify|sslcainfo)|filter\..+)$/s;

/** `scope` is one of git's flags that say which file to read, such as `--global`. */
export async function readConfig(git: Git, ...scope: string[]): Promise<Setting[]> {
  const entries = await git.fields(["config", ...scope, "--list", "-z"], { config: null }).catch(() => []);
  return entries.map(toText).map((entry) => {
    const end = entry.indexOf("\n");
    return end < 0 ? [entry, "true"] : [entry.slice(0, end), entry.slice(end + 1)];
  });
}

export function isInert([key]: Setting): boolean {
  return INERT.test(key);
}

/** Those of the user's settings that a sandbox gets. An alias for a shell command is left out: it may hold a token. */
export function forSandbox(settings: Setting[]): Setting[] {
  return settings
    .filter(([key, value]) => INERT.test(key) || (FOR_SANDBOX.test(key) && !value.startsWith("!")))
    .map(([key, value]) => [withoutCredentials(key), withoutCredentials(value)]);
}

export function formatConfig(settings: Setting[]): string {
  const quote = (text: string) => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const lines = settings.map(([key, value]) => {
    const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/s.exec(key) ?? [];
    return `[${section}${subsection === undefined ? "" : ` ${quote(subsection)}`}]\n\t${name} = ${quote(value)}\n`;
  });
  return lines.join("");
}
