import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { clipMiddle, sanitize, settlesWithin } from "@roslin/base";
import { INLINE_CHARS } from "@roslin/protocol";
import { type Env, exitOf, isFromDotenv, pick, signalProcess, spawnChild } from "@roslin/system";
import type { LocalWorkspace } from "./mentions.ts";

const STOP_MS = 2000;
/** How long output is awaited after the shell has exited. A process that it left running may hold the pipe for ever. */
const DRAIN_MS = 200;

export interface ShellOptions {
  /** Gets the output as it comes, with secrets masked. */
  onOutput?(text: string): void;
  /** Stops the command. */
  signal?: AbortSignal;
}

export interface ShellResult {
  /** Null if the command was killed. */
  exitCode: number | null;
  /** Such as "exited with code 1". */
  ending: string;
  /** Both streams as plain text, with secrets masked. A long output lacks its middle. */
  output: string;
}

/** Runs a command in the user's own shell, with no sandbox, terminal or input, and with no variable from a `.env`. */
export async function runInShell(
  command: string,
  { folder, redactor }: LocalWorkspace,
  env: Env,
  { onOutput, signal }: ShellOptions,
): Promise<ShellResult> {
  signal?.throwIfAborted();
  mkdirSync(folder, { recursive: true });
  const exported = pick(env, (name) => !isFromDotenv(name, env));
  // One pipe keeps the two streams in order.
  const child = spawnChild("/bin/sh", ["-c", 'exec "$0" -c "$1" 2>&1', exported.SHELL || "/bin/sh", command], {
    cwd: folder,
    env: exported,
    stdio: ["ignore", "pipe", "ignore"],
    detached: true,
  });
  const [exited, drained] = [exitOf(child), once(child.stdout, "close")];

  let output = "";
  const masking = redactor.stream();
  const take = (text: string) => {
    output = clipMiddle(output + text, 2 * INLINE_CHARS);
    onOutput?.(text);
  };
  child.stdout.setEncoding("utf8").on("data", (chunk: string) => take(masking.write(chunk)));

  const stop = () => void (child.pid && stopGroup(child.pid, Promise.all([exited, drained])));
  signal?.addEventListener("abort", stop);
  const ending = await exited;
  signal?.removeEventListener("abort", stop);
  await settlesWithin(drained, signal?.aborted ? STOP_MS : DRAIN_MS);
  child.stdout.destroy();
  take(masking.end());
  // Removing colours can join the parts of a secret.
  return { exitCode: child.exitCode, ending, output: redactor.text(sanitize(stripVTControlCharacters(output))) };
}

async function stopGroup(leader: number, ended: Promise<unknown>): Promise<void> {
  signalProcess(-leader, "SIGTERM");
  await settlesWithin(ended, STOP_MS);
  signalProcess(-leader, "SIGKILL");
}
