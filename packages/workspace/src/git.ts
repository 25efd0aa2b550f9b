import { spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { oneLine, RoslinError } from "@roslin/base";
import { createOnce, type Env, installCommand, which } from "@roslin/system";

/** A named pipe called .gitignore would block git for ever. */
const TIMEOUT_MS = 600_000;

/** Files are stored and written byte for byte, whatever a .gitattributes asks for. */
const VERBATIM = "* -text -filter -ident -working-tree-encoding";

export interface GitOptions {
  /** A string holds one byte per character, as every path in this package does, since file names need not be text. */
  input?: string | Iterable<Uint8Array> | AsyncIterable<Uint8Array>;
  env?: Env;
  /** Some commands use exit code 1 to report a difference or a conflict. */
  allowExitCode1?: boolean;
}

/**
 * Git's plumbing, on a repository of Roslin's own that no sandbox can see. It reads no configuration, the user's or a
 * workspace's, so there is no hook, filter or driver for it to run.
 */
export class Git {
  private readonly program: string;

  constructor(
    readonly folder: string,
    readonly env: Env,
    attributes = "",
  ) {
    const program = which("git", env, ["/usr/bin"]);
    if (!program)
      throw new RoslinError(
        "setup",
        `Roslin needs git to copy this workspace. Install it with: ${installCommand("git", env)}`,
      );
    this.program = program;
    for (const part of ["objects", "refs/heads", "info"]) mkdirSync(join(folder, part), { recursive: true });
    createOnce(join(folder, "HEAD"), "ref: refs/heads/none\n");
    createOnce(join(folder, "config"), "[core]\nbare = true\nprotectNTFS = false\n");
    createOnce(join(folder, "info", "attributes"), `${attributes}\n${VERBATIM}\n`);
  }

  async run(args: string[], options?: GitOptions): Promise<string> {
    return (await buffer(this.stream(args, options))).toString("latin1");
  }

  async line(args: string[], options?: GitOptions): Promise<string> {
    return (await this.run(args, options)).trim();
  }

  /** For a command whose output ends each field with a NUL. */
  async fields(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).split("\0").slice(0, -1);
  }

  async *stream(args: string[], { input = "", env, allowExitCode1 }: GitOptions = {}): AsyncGenerator<Buffer> {
    const child = spawn(this.program, args, {
      cwd: env?.GIT_WORK_TREE ?? this.folder,
      env: {
        PATH: "/usr/bin:/bin",
        LC_ALL: "C",
        GIT_DIR: this.folder,
        GIT_CONFIG_NOSYSTEM: "1",
        GIT_ATTR_NOSYSTEM: "1",
        ...env,
      },
      timeout: TIMEOUT_MS,
    });
    const exited = new Promise<number | null | Error>((resolve) => child.once("error", resolve).once("close", resolve));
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
    } finally {
      child.kill("SIGKILL");
    }
  }
}

export function toText(path: string): string {
  return Buffer.from(path, "latin1").toString();
}

export function toBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}
