import type { Readable, Writable } from "node:stream";
import { RoslinError } from "@roslin/base";
import { networkModeOf, resourceLimits, type SandboxKindName, type SandboxSpec } from "@roslin/protocol";
import { type Env, which } from "@roslin/system";
import type { ControlShell } from "../control-shell.ts";
import type { Pty } from "./kind.ts";

export const SHARED_NETWORK_WARNING =
  "this sandbox shares the machine's network, so a server in it is reachable on whatever address it listens on";

/** Refuses the settings that need a container. A resource limit only gets a warning: format 1 swarms may have one. */
export function checkWithoutContainer(kind: SandboxKindName, spec: SandboxSpec): { warnings: string[] } {
  const needed = (["image", "gpus"] as const).find((setting) => spec[setting] !== null);
  if (needed) throw new RoslinError("setup", `A ${kind} sandbox cannot honour "${needed}". Use docker, or remove it.`);
  const warnings = Object.keys(resourceLimits(spec)).map(
    (limit) => `a ${kind} sandbox does not enforce "${limit}"; docker does`,
  );
  return {
    warnings:
      spec.ports.length > 0 && networkModeOf(spec) === "host" ? [...warnings, SHARED_NETWORK_WARNING] : warnings,
  };
}

let ptyLibrary: Promise<typeof import("@lydell/node-pty")> | undefined;

export function loadPtyLibrary(): NonNullable<typeof ptyLibrary> {
  ptyLibrary ??= import("@lydell/node-pty").then((module) => module.default);
  return ptyLibrary;
}

/**
 * Wraps a command line so that it first closes every descriptor above `highest`. Once loaded, the PTY library leaks its
 * terminals into every later child process, which would let one sandbox type into another.
 */
export function closingDescriptors(highest: number, argv: string[], env: Env): [string, string[]] {
  if (!ptyLibrary) return [argv[0] ?? "", argv.slice(1)];
  const script = `for fd in /dev/fd/*; do fd=\${fd##*/}; [ "$fd" -gt ${highest} ] && eval "exec $fd>&-"; done; exec "$@"`;
  const bash = which("bash", env, ["/bin"]);
  // If its input is a socket, bash assumes that it is a remote shell and reads the user's start-up file.
  return [bash ?? "/bin/sh", [...(bash ? ["--norc"] : []), "-c", script, "roslin", ...argv]];
}

/** Whether anything runs besides init and the control shell. The sandbox must have its own process namespace. */
export async function hasOtherProcesses(control: ControlShell): Promise<boolean> {
  const script = `
    read -r self _ </proc/self/stat
    for process in /proc/[0-9]*; do
      case \${process#/proc/} in 1 | $$ | "$self") continue ;; esac
      read -r stat <"$process/stat" && case \${stat##*) } in Z*) ;; *) exit 0 ;; esac
    done
    exit 1`;
  return (await control.run(script)).exitCode === 0;
}

export function closeOf(stream: Readable): Promise<void> {
  return stream.closed ? Promise.resolve() : new Promise((resolve) => stream.once("close", () => resolve()));
}

export function ptyOver(input: Writable, output: Readable): Pty {
  const close = () => {
    input.destroy();
    output.destroy();
  };
  input.on("error", close);
  output.setEncoding("utf8").on("error", close).on("end", close);
  return {
    write: (keys) => input.write(keys),
    onData: (listener) => output.on("data", listener),
    closed: closeOf(output),
    close,
  };
}
