import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { RoslinError, suggest } from "@roslin/base";
import { BUILT_IN_TOOLS, type McpServer, type ToolDefinition, type ToolModule, type ToolsSpec } from "@roslin/protocol";
import { readTextFile } from "@roslin/system";
import type { BuildFailure } from "esbuild";
import type { Blobs } from "./blobs.ts";
import { readServerFile, readServers } from "./mcp.ts";
import { type Local, localPath, requireLocal } from "./paths.ts";
import type { Path } from "./problems.ts";
import type { Reporter } from "./shapes.ts";

const MODULE = /[\\/]|\.[cm]?[jt]s$/;

/** Whether a list of `tools` names the built-in tools to keep, and not only those to remove. */
export function isAllowlist(entries: string[]): boolean {
  return entries.length === 0 || entries.some((entry) => BUILT_IN_TOOLS.some((name) => name === entry.trim()));
}

/** Reads `tools` and `mcp`. Each file is read once, however many clones name it. */
export class ToolReader {
  /** The files that tools and servers were read from, and those that they run. No clone may change them. */
  readonly sources = new Set<string>();
  private readonly modules = new Map<string, ToolModule>();
  private readonly files = new Map<string, Record<string, McpServer>>();

  constructor(
    private readonly local: Local,
    private readonly blobs: Blobs,
    private readonly bundlesPackages: boolean,
    private readonly functions: ToolDefinition[],
  ) {}

  /**
   * A path adds a module, `NAME()` adds a function, and `-NAME` removes a built-in tool. If any built-in tools are
   * named without a "-", only those are kept.
   */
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
    if (names.includes("-finish")) throw new RoslinError("bad_input", 'Every clone needs "finish". Remove "-finish".');
    const isNarrowed = entries !== undefined && isAllowlist(entries);
    const isOut = (name: string) => names.includes(`-${name}`) || (isNarrowed && !names.includes(name));
    const paths = new Set(typed.filter((entry) => MODULE.test(entry)).map((entry) => localPath(entry, this.local)));
    return {
      without: BUILT_IN_TOOLS.filter((name) => name !== "finish" && isOut(name)),
      functions,
      modules: [...paths].map((path) => this.module(path)),
    };
  }

  servers(typed: unknown, path: Path, reporter: Reporter): Record<string, McpServer> {
    if (typed === undefined) return {};
    if (typeof typed !== "string") return this.withSourcesRecorded(readServers(typed, path, this.local, reporter));
    const file = localPath(typed, this.local);
    const found = this.files.get(file) ?? this.withSourcesRecorded(readServerFile(file, requireLocal(this.local)));
    this.files.set(file, found);
    this.sources.add(file);
    return found;
  }

  private withSourcesRecorded(servers: Record<string, McpServer>): Record<string, McpServer> {
    for (const server of Object.values(servers).filter((each) => each.type === "stdio")) {
      // Any other file among its arguments is more likely data that it is to work on.
      const scripts = server.args.filter((word) => /\.([cm]?[jt]s|py|rb|sh|php|pl|jar|dll)$/.test(word));
      for (const word of [server.command, ...scripts]) this.sources.add(resolve(server.cwd, word));
    }
    return servers;
  }

  private module(path: string): ToolModule {
    const known = this.modules.get(path);
    if (known) return known;
    // Bundling reads every file that the module imports.
    this.local?.guard?.require("modules", `The tool module ${path}`);
    const { code, inputs } = (this.bundlesPackages && compileWithPackages(path)) || compile(path, "external");
    for (const input of [path, ...inputs]) this.sources.add(input);
    const module = { path, code: this.blobs.add(code) };
    this.modules.set(path, module);
    return module;
  }
}

/** Null if the packages cannot be bundled, as with native code. The worker must then have them installed. */
function compileWithPackages(path: string): ReturnType<typeof compile> | null {
  try {
    return compile(path, "bundle");
  } catch {
    return null;
  }
}

/** Bundles a module and the files that it imports into one JavaScript file. */
function compile(path: string, packages: "bundle" | "external"): { code: string; inputs: string[] } {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    throw new RoslinError("bad_input", `There is no file ${path}. The path is relative to the goal file.`);
  const { buildSync } = createRequire(import.meta.url)("esbuild") as typeof import("esbuild");
  const [url, folder] = [JSON.stringify(pathToFileURL(path).href), dirname(path)];
  try {
    const { outputFiles, metafile } = buildSync({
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
      metafile: true,
      logLevel: "silent",
    });
    const inputs = Object.keys(metafile.inputs).filter((input) => !input.includes("node_modules/"));
    return { code: outputFiles[0]?.text ?? "", inputs: inputs.map((input) => resolve(folder, input)) };
  } catch (error) {
    const [first] = (error as BuildFailure).errors ?? [];
    if (!first) throw error;
    const { file = path, line = 1, column = 0 } = first.location ?? {};
    throw new RoslinError("bad_input", `${file}:${line}:${column + 1}: ${first.text}.`, { cause: error });
  }
}
