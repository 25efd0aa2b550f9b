import { lstatSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { RoslinError } from "@roslin/base";
import type { Context } from "@roslin/daemon";
import type { ReadGuard } from "@roslin/goal-file";
import type { Permission } from "@roslin/protocol";
import { cacheFolder, decodeText, installed, isWithin, MAX_TEXT_BYTES, realPathOf } from "@roslin/system";
import { Folder, findRepository, obeyedPaths, objectFolders, type Repository, toBytes } from "@roslin/workspace";
import { scheduledFiles } from "../schedules/local-goals.ts";
import type { Need, Policy } from "./policy.ts";

/** The files by which MCP clients decide what to run, this server and its flags among them. */
const CLIENT_SETTINGS = [
  ...[".mcp.json", ".claude", ".codex", ".cursor", ".gemini", ".qwen", ".vscode"],
  ...[".opencode", "opencode.json", "opencode.jsonc"],
];

/** Decides which paths another agent's goals may read and work in. It judges each by where its links lead. */
export class Boundary implements ReadGuard {
  /** The real path of the context's folder. */
  readonly root: string;
  /** The one that the folder had at the start. A clone may have made any other. */
  private readonly repository: Promise<Repository | null>;

  constructor(
    private readonly context: Context,
    private readonly policy: Policy,
  ) {
    this.root = realPathOf(context.cwd);
    if (!statSync(this.root, { throwIfNoEntry: false })?.isDirectory())
      throw new RoslinError("bad_input", `There is no folder ${context.cwd}. Name a project's folder.`);
    if (isWithin(realPathOf(context.env.HOME ?? homedir()), this.root))
      policy.require(
        [["outside", `Serving ${this.root}, which holds all of the user's files,`]],
        "Name a project's folder, as in: roslin mcp FOLDER",
      );
    this.repository = findRepository(this.root, context.env).catch(() => null);
  }

  /** The paths that no clone may change. */
  get readOnly(): string[] {
    return this.policy.has("host") ? [] : CLIENT_SETTINGS.map((name) => join(this.root, name));
  }

  require(permission: Permission, what: string): void {
    this.policy.require([[permission, what]]);
  }

  holds(path: string): boolean {
    return isWithin(resolved(path), this.root);
  }

  allowsPath(path: string): boolean {
    return this.needsOfPath(path).every(([permission]) => this.policy.has(permission));
  }

  requirePath(path: string): void {
    this.policy.require(this.needsOfPath(path), `Use the project's files, in ${this.root}`);
  }

  /** A running clone can swap any part of a path for a link, so the path that was judged is opened without following one. */
  readText(path: string, maxBytes = MAX_TEXT_BYTES): string {
    const real = resolved(path);
    this.policy.require(this.needsOfPath(path, real), `Use the project's files, in ${this.root}`);
    const root = isWithin(real, this.root) ? this.root : "/";
    const bytes = real === root ? null : new Folder(root, () => true).head(toBytes(relative(root, real)), maxBytes + 1);
    if (bytes === null) throw new RoslinError("bad_input", `Cannot read ${path}: there is no such file.`);
    if (bytes.length > maxBytes)
      throw new RoslinError("too_large", `Cannot read ${path}: it is over the limit of ${maxBytes / 1024 ** 2} MiB.`);
    return decodeText(bytes, path);
  }

  /** A refusal names the path as it was given, and not where it leads. */
  needsOfPath(path: string, real = resolved(path)): Need[] {
    const isInside = isWithin(real, this.root);
    const isGits = relative(this.root, real).toLowerCase().split("/").includes(".git");
    return [
      ...(isInside ? [] : [["outside", `${path}, which leads out of the project,`] as const]),
      ...(isGits || this.secretPaths().some((each) => isWithin(real, each)) ? [holdsKeys(path)] : []),
    ];
  }

  /** For a file or a folder that is stored with a swarm. A skill is stored with all that its folder holds. */
  needsOfSource(path: string): Need[] {
    const real = resolved(basename(path) === "SKILL.md" ? dirname(path) : path);
    const needs = this.needsOfPath(path);
    return needs.length === 0 && this.secretPaths().some((each) => isWithin(each, real)) ? [holdsKeys(path)] : needs;
  }

  /** A sandbox masks the protected paths below its workspace, but cannot mask one that holds the workspace. */
  async needsOfWorkspace(path: string): Promise<Need[]> {
    const { env, home } = this.context;
    const needs = this.needsOfPath(path);
    if (!needs.every(([permission]) => this.policy.has(permission))) return needs;
    const real = resolved(path);
    const [own, its] = await Promise.all([this.repository, findRepository(real, env)]);
    const obeyed = await Promise.all([own, its].flatMap((repository) => (repository ? obeyedPaths(repository) : [])));
    const code = [
      ...[cacheFolder(env), installed("dist"), installed("configs"), installed("node_modules")],
      ...[...this.readOnly, ...scheduledFiles(home).readOnly, ...obeyed.flatMap(({ hooks }) => hooks ?? [])],
    ];
    // Roslin's own checkout is a project like any other, and its sandbox masks what Roslin runs.
    const isPackage = real !== this.root && real === resolved(installed());
    if (isPackage || code.some((each) => isWithin(real, realPathOf(each))))
      needs.push(["host", `Working in ${path}, whose files are run outside any sandbox,`]);
    if (its && its.commonDir !== own?.commonDir) {
      const folders = [its.gitDir, ...(await objectFolders(its))];
      if (!folders.every((folder) => this.holds(folder))) needs.push(["outside", `The git history of ${path}`]);
    }
    return needs;
  }

  private secretPaths(): string[] {
    const { home, secretFiles } = this.context;
    return [home.path, ...secretFiles, ...scheduledFiles(home).hidden].map(realPathOf);
  }
}

function holdsKeys(path: string): Need {
  return ["host", `${path}, which may hold the user's keys,`];
}

/** Where a path leads. A link to nothing could yet lead anywhere, so it counts as leading to the top. */
function resolved(path: string): string {
  const real = realPathOf(path);
  const parts = real.split("/");
  const isLink = (count: number) => {
    try {
      return lstatSync(parts.slice(0, count + 1).join("/")).isSymbolicLink();
    } catch {
      return false;
    }
  };
  return parts.some((_, at) => isLink(at)) ? "/" : real;
}
