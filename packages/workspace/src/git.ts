import type { SpawnOptionsWithoutStdio } from "node:child_process";
import { mkdirSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { isOutOfDescriptors, oneLine, RoslinError, setAwakeTimeout } from "@roslin/base";
import {
  createOnce,
  type Env,
  forChildProcess,
  installCommand,
  pick,
  replaceFile,
  searchPath,
  spawnChild,
  whenDescriptorsAllow,
  which,
} from "@roslin/system";

/** A named pipe called .gitignore would block git for ever. */
const TIMEOUT_MS = 600_000;

/** Files are stored and written byte for byte, whatever a .gitattributes asks for. */
export const VERBATIM = "* -text -filter -ident -working-tree-encoding";

export interface GitOptions {
  /** A string holds one byte per character, as a path does. */
  input?: string | Iterable<Uint8Array> | AsyncIterable<Uint8Array>;
  env?: Env;
  /** Settings for this command, as KEY=VALUE. Null leaves out Roslin's usual ones too. */
  config?: string[] | null;
  /** Some commands use exit code 1 to report a difference or a conflict. */
  allowExitCode1?: boolean;
  /** Gets what a command that succeeded wrote to its error output. */
  onWarning?(text: string): void;
}

/** Git's plumbing, on one repository. */
export class Git {
  private readonly program: string;

  private constructor(
    readonly folder: string,
    readonly env: Env,
    private readonly defaults: { env: Env; config: string[] },
  ) {
    const program = which("git", env, ["/usr/bin"]);
    if (!program)
      throw new RoslinError("setup", `Roslin needs git for this. Install it with: ${installCommand("git", env)}`);
    this.program = program;
  }

  /**
   * A repository of Roslin's own, which no sandbox can change. It reads no configuration, the user's or a workspace's,
   * so there is no hook, filter or driver for it to run.
   */
  static own(folder: string, env: Env, attributes = ""): Git {
    const isolated = { PATH: "/usr/bin:/bin", GIT_DIR: folder, GIT_CONFIG_NOSYSTEM: "1", GIT_ATTR_NOSYSTEM: "1" };
    const git = new Git(folder, env, { env: isolated, config: [] });
    for (const part of ["objects/info", "refs/heads", "info"]) mkdirSync(join(folder, part), { recursive: true });
    ensureFile(join(folder, "HEAD"), "ref: refs/heads/none\n");
    ensureFile(join(folder, "config"), "[core]\nbare = true\nprotectNTFS = false\n");
    ensureFile(join(folder, "info", "attributes"), `${attributes}\n${VERBATIM}\n`);
    return git;
  }

  /** The user's repository around `folder`, with their settings, but with no hook, file monitor or network. */
  static users(folder: string, env: Env): Git {
    const own = {
      ...pick(forChildProcess(env), isGitSetting),
      PATH: searchPath(env).join(delimiter),
      GIT_OPTIONAL_LOCKS: "0",
      // A missing object would make a partial clone run its remote's transport, which the repository's settings choose.
      GIT_ALLOW_PROTOCOL: "",
    };
    return new Git(folder, env, { env: own, config: ["core.fsmonitor=false", "core.hooksPath=/dev/null"] });
  }

  async run(args: string[], options?: GitOptions): Promise<string> {
    return (await buffer(this.stream(args, options))).toString("latin1");
  }

  async line(args: string[], options?: GitOptions): Promise<string> {
    return (await this.run(args, options)).replace(/\n+$/, "");
  }

  /** Like `line`, for a command that answers "no" by failing. That gives null. */
  ask(args: string[], options?: GitOptions): Promise<string | null> {
    return this.line(args, options).catch((error) => (isOutOfDescriptors(error) ? Promise.reject(error) : null));
  }

  /** For a command whose output ends each field with a NUL. */
  async fields(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).split("\0").slice(0, -1);
  }

  async *stream(args: string[], options: GitOptions = {}): AsyncGenerator<Buffer> {
    const { input = "", env, config = [], allowExitCode1, onWarning } = options;
    const settings = (config ? [...this.defaults.config, ...config] : []).flatMap((setting) => ["-c", setting]);
    const { child, exited } = await whenDescriptorsAllow(() =>
      start(this.program, [...settings, ...args], {
        cwd: env?.GIT_WORK_TREE ?? this.folder,
        env: { LC_ALL: "C", ...this.defaults.env, ...env },
      }),
    );
    const stderr = text(child.stderr);
    const fed = pipeline(
      Readable.from(typeof input === "string" ? [Buffer.from(input, "latin1")] : input),
      child.stdin,
    );
    // If git has closed its input, its error output says why.
    const fault = fed.catch((error: Error) => (/EPIPE|premature close/i.test(error.message) ? undefined : error));
    try {
      yield* child.stdout;
      const [code, error] = await Promise.all([exited, fault]);
      if (error || code instanceof Error) throw error ?? code;
      if (code !== 0 && !(code === 1 && allowExitCode1))
        throw new Error(`git ${args[0]}: ${oneLine(await stderr, 300) || "it took too long"}`);
      onWarning?.(await stderr);
    } finally {
      child.kill("SIGKILL");
    }
  }
}

/** The listeners are added at once, since a program that cannot start reports that before any `await` has returned. */
function start(program: string, args: string[], options: SpawnOptionsWithoutStdio) {
  const child = spawnChild(program, args, options);
  const deadline = setAwakeTimeout(() => child.kill(), TIMEOUT_MS);
  const exited = new Promise<number | null | Error>((resolve) => child.once("error", resolve).once("close", resolve));
  return { child, exited: exited.finally(deadline.clear) };
}

function isGitSetting(name: string): boolean {
  return /^(HOME|XDG_CONFIG_HOME|EMAIL|GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)|GIT_CONFIG_(GLOBAL|(NO)?SYSTEM))$/.test(
    name,
  );
}

/** Flushing it would slow every start, so one that a power cut has emptied is written again. */
function ensureFile(path: string, content: string): void {
  if (!createOnce(path, content) && statSync(path).size === 0) replaceFile(path, content);
}
