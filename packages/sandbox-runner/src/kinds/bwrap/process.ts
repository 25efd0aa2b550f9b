import type { Readable, Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { RoslinError, tailOf } from "@roslin/base";
import { type Env, exitOf, signalProcess, spawnChild } from "@roslin/system";
import { ControlShell } from "../../control-shell.ts";
import { noOwnNetwork } from "../../network/setup.ts";
import { closingDescriptors } from "../common.ts";
import { spawnRelay } from "./network.ts";

export const INFO_FD = 3;
export const ARGS_FD = 4;

interface CommandLine {
  argv: string[];
  variables: Record<string, string>;
  /** Arguments that set a goal's variables. As `variables`, LD_PRELOAD or BASH_ENV would run its code before isolation. */
  settings: string[];
}

/** Starts bubblewrap, and for a guarded network its relay. Resolves when both are ready. */
export async function spawnSandbox(command: CommandLine, isGuarded: boolean, env: Env) {
  // It starts first, so that Perl compiles while bubblewrap mounts.
  const { relay = null, exited: relayExited } = isGuarded ? spawnRelay(env) : {};
  const sandbox = await spawnBwrap(command, env).catch((error) => {
    relay?.close();
    throw error;
  });
  const stop = async () => {
    relay?.close();
    await Promise.all([sandbox.stop(), relayExited]);
  };
  await relay?.start(sandbox.init).catch(async (error) => {
    await stop();
    throw noOwnNetwork(error);
  });
  return { ...sandbox, relay, stop };
}

async function spawnBwrap({ argv, variables, settings }: CommandLine, env: Env) {
  const child = spawnChild(...closingDescriptors(ARGS_FD, argv, env), {
    env: variables,
    stdio: ["pipe", "pipe", "pipe", "pipe", "pipe"],
  });
  (child.stdio[ARGS_FD] as Writable)
    .on("error", () => {})
    .end(settings.map((word) => `${word.replaceAll("\0", "")}\0`).join(""));
  const exited = exitOf(child);
  const control = new ControlShell(child.stdin, child.stdout);
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
    stderr = tailOf(stderr + chunk, 500);
  });
  const [info] = await Promise.all([text(child.stdio[INFO_FD] as Readable), control.run("true")]).catch(
    async (error) => {
      child.kill("SIGKILL");
      await exited;
      throw new RoslinError("setup", `The bwrap sandbox did not start: ${stderr.trim()}`, { cause: error });
    },
  );
  const init = (JSON.parse(info) as { "child-pid": number })["child-pid"];
  return {
    init,
    control,
    async stop() {
      // The kernel ends a namespace's other processes before it reports the end of its init process.
      if (child.exitCode === null && child.signalCode === null) signalProcess(init, "SIGKILL");
      await exited;
    },
  };
}
