import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { readTextFile } from "@roslin/machine";
import {
  BUILT_IN_TOOLS,
  type McpServer,
  RoslinError,
  suggest,
  type ToolDefinition,
  type ToolModule,
  type ToolsSpec,
} from "@roslin/protocol";
import type { BuildFailure } from "esbuild";
import type { Texts } from "./blobs.ts";
import { GoalDocument } from "./document.ts";
import { readServerMap, type TypedServers } from "./equipment.ts";
import { type Local, localPath, onThisMachine } from "./paths.ts";
import type { Path } from "./problems.ts";
import type { Reporter } from "./shapes.ts";

const MODULE = /[\\/]|\.[cm]?[jt]s$/;

/** Reads `tools` and `mcp`. Each file is read once, however many clones name it. */
export class ToolReader {
  private readonly modules = new Map<string, ToolModule>();
  private readonly files = new Map<string, Record<string, McpServer>>();

  constructor(
    private readonly local: Local,
    private readonly texts: Texts,
    private readonly travels: boolean,
    private readonly functions: ToolDefinition[],
  ) {}

  /** A path adds a module, `NAME()` a function, and `-NAME` takes a built-in tool away. If any are named outright, only those stay. */
  tools(entries: string[] | undefined): Omit<ToolsSpec, "mcp"> {
    const typed = entries?.map((entry) => entry.trim()) ?? [];
    const functions = this.functions.filter(({ name }) => typed.includes(`${name}()`));
    const names = typed.filter((entry) => !MODULE.test(entry) && !functions.some(({ name }) => entry === `${name}()`));
    for (const name of names.map((each) => each.replace(/^-/, ""))) {
      if (BUILT_IN_TOOLS.some((known) => known === name)) continue;
      throw new RoslinError(
        "bad_input",
        `No built-in tool is named "${name}". ${suggest(name, BUILT_IN_TOOLS)} A module is a path, as ./${name}.ts.`,
      );
    }
    const isNarrowed = entries?.length === 0 || names.some((name) => !name.startsWith("-"));
    const isOut = (name: string) => names.includes(`-${name}`) || (isNarrowed && !names.includes(name));
    const paths = new Set(typed.filter((entry) => MODULE.test(entry)).map((entry) => localPath(entry, this.local)));
    return {
      without: BUILT_IN_TOOLS.filter((name) => name !== "finish" && isOut(name)),
      functions,
      modules: [...paths].map((path) => this.module(path)),
    };
  }

  servers(typed: unknown, path: Path, to: Reporter): Record<string, McpServer> {
    if (typed === undefined) return {};
    if (typeof typed !== "string") return this.toServers(readServerMap(typed, path, to) ?? {}, this.local?.folder);
    const file = localPath(typed, this.local);
    const found = this.files.get(file) ?? this.toServers(readServers(file), dirname(file));
    this.files.set(file, found);
    return found;
  }

  private toServers(typed: TypedServers, folder: string | undefined): Record<string, McpServer> {
    const entries = Object.entries(typed).filter(([, { disabled }]) => !disabled);
    return Object.fromEntries(
      entries.map(
        ([name, { type = "", command, args = [], env = {}, cwd = ".", url = "", headers = {}, tools }]): [
          string,
          McpServer,
        ] => {
          const only = tools && !tools.includes("*") ? tools : null;
          // Either would let whoever sent the goal reach into the worker's machine.
          if (command || JSON.stringify([url, headers]).includes("${")) onThisMachine(this.local);
          if (!command)
            return [
              name,
              { type: /sse/i.test(type) ? "sse" : /http/i.test(type) ? "http" : "auto", url, headers, only },
            ];
          const beside = this.local && { ...this.local, folder: folder ?? this.local.folder };
          return [name, { type: "stdio", command, args, env, cwd: localPath(cwd, beside), only }];
        },
      ),
    );
  }

  private module(path: string): ToolModule {
    const module = this.modules.get(path) ?? {
      path,
      code: this.texts.add((this.travels && withPackages(path)) || compile(path, "external")),
    };
    this.modules.set(path, module);
    return module;
  }
}

/** JSON is YAML, so such a file gets the same located errors. Comments, which some editors allow, are blanked. */
function readServers(file: string): TypedServers {
  const document = new GoalDocument(
    file,
    readTextFile(file)
      .replace(/^\s*\/\/.*$/gm, "")
      .replace(/^\t+/gm, (tabs) => " ".repeat(tabs.length)),
  );
  const found = readServerMap(document.value ?? {}, [], document);
  document.problems.throwIfAny();
  return found ?? {};
}

/** Null if they cannot be bundled, as those with native code cannot. A worker then has to have them. */
function withPackages(path: string): string | null {
  try {
    return compile(path, "bundle");
  } catch {
    return null;
  }
}

/** One JavaScript file of a module and the files that it imports. */
function compile(path: string, packages: "bundle" | "external"): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    throw new RoslinError("bad_input", `There is no file ${path}. The path is relative to the goal file.`);
  const { buildSync } = createRequire(import.meta.url)("esbuild") as typeof import("esbuild");
  const [url, folder] = [JSON.stringify(pathToFileURL(path).href), dirname(path)];
  try {
    const { outputFiles } = buildSync({
      stdin: {
        contents: readTextFile(path),
        resolveDir: folder,
        sourcefile: relative(folder, path),
        loader: /ts$/.test(path) ? "ts" : "js",
      },
      absWorkingDir: folder,
      bundle: true,
      packages,
      external: ["roslin"],
      platform: "node",
      target: "node20",
      format: "esm",
      define: {
        "import.meta.url": url,
        "import.meta.dirname": JSON.stringify(folder),
        __dirname: JSON.stringify(folder),
      },
      banner: {
        js: 'import { createRequire as roslinRequire } from "node:module"; var require = roslinRequire(import.meta.url);',
      },
      write: false,
      logLevel: "silent",
    });
    return outputFiles[0]?.text ?? "";
  } catch (error) {
    const [first] = (error as BuildFailure).errors ?? [];
    if (!first) throw error;
    const { file = path, line = 1, column = 0 } = first.location ?? {};
    throw new RoslinError("bad_input", `${file}:${line}:${column + 1}: ${first.text}.`, { cause: error });
  }
}
