import { existsSync, readdirSync, readFileSync } from "node:fs";
import { sleep } from "@roslin/base";
import { type Env, networkVariables, pick, runProgram, signalProcess, spawnChild } from "@roslin/system";
import { ControlShell } from "../control-shell.ts";
import { checkWithoutContainer, closingDescriptors, loadPtyLibrary } from "./common.ts";
import type { KindContext, Pty, SandboxKind } from "./kind.ts";

const MAX_KILL_ROUNDS = 50;

/** No sandbox at all: the user's own machine, with a private home and a clean environment. */
export function host({ env: machineEnv }: KindContext): SandboxKind {
  return {
    name: "host",
    probe: async () => "no isolation, so it is used only when asked for",

    async prepare(spec) {
      return checkWithoutContainer("host", spec);
    },

    async start({ runner, key, clone, folders, env: given }) {
      // With no namespace to hold them, the sandbox's processes are identified by a variable that they all inherit.
      const label = `${runner}/${key}/${clone}/`;
      const kept = {
        ...pick(machineEnv, (name) => ["PATH", "USER", "RUSTUP_HOME"].includes(name)),
        ...networkVariables(machineEnv, given),
      };
      const env = { ...kept, HOME: folders.home, TMPDIR: folders.temp, ...given, ROSLIN_SANDBOX: label };
      const cwd = folders.workspace;
      const spawn = (argv: string[]) => {
        const child = spawnChild(...closingDescriptors(2, argv, machineEnv), {
          cwd,
          env,
          stdio: ["pipe", "pipe", "ignore"],
        });
        return child.on("error", () => child.stdout.destroy());
      };
      const shell = spawn(["/bin/sh"]);
      return {
        folders,
        control: new ControlShell(shell.stdin, shell.stdout),
        procRoot: existsSync("/proc/self/stat") ? "/proc" : null,
        asRoot: null,
        sharesNetwork: true,
        relay: null,
        openPty: (argv) => openPty(argv, machineEnv, cwd, env),
        async openPipes(argv) {
          const { stdin, stdout } = spawn(argv);
          return { input: stdin, output: stdout };
        },
        isBusy: async () => (await labelledPids(label)).some((pid) => pid !== shell.pid),
        async stop() {
          shell.kill("SIGKILL");
          await killLabelled(label);
        },
      };
    },

    reap: (runner) => killLabelled(`${runner}/`),
  };
}

async function openPty(argv: string[], machineEnv: Env, cwd: string, env: Record<string, string>): Promise<Pty> {
  const library = await loadPtyLibrary();
  const pty = library.spawn(...closingDescriptors(2, argv, machineEnv), { name: env.TERM, cwd, env });
  let isOpen = true;
  return {
    write: (keys) => isOpen && pty.write(keys),
    onData: (listener) => pty.onData(listener),
    closed: new Promise((resolve) => {
      pty.onExit(() => {
        isOpen = false;
        resolve();
      });
    }),
    close: () => isOpen && pty.kill("SIGKILL"),
  };
}

/** It takes several rounds, because a process may fork between being listed and being killed. */
async function killLabelled(label: string): Promise<void> {
  for (let round = 0; round < MAX_KILL_ROUNDS; round++) {
    const pids = await labelledPids(label);
    if (pids.length === 0) return;
    for (const pid of pids) signalProcess(pid, "SIGKILL");
    await sleep(10);
  }
}

async function labelledPids(label: string): Promise<number[]> {
  const variable = `ROSLIN_SANDBOX=${label}`;
  if (!existsSync("/proc/self/environ")) {
    const lines = (await runProgram("ps", ["-axEww", "-o", "pid=,command="], { maxBuffer: 1 << 28 })).split("\n");
    return lines.filter((line) => line.includes(` ${variable}`)).map((line) => Number.parseInt(line, 10));
  }
  const hasLabel = (pid: string) => {
    try {
      return `\0${readFileSync(`/proc/${pid}/environ`, "latin1")}`.includes(`\0${variable}`);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name) && hasLabel(name))
    .map(Number);
}
