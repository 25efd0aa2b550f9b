import { spawn } from "node:child_process";
import { constants, existsSync, openSync, rmSync, statSync } from "node:fs";
import { Socket } from "node:net";
import { join, relative } from "node:path";
import type { Readable, Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { Memo, messageOf, RoslinError, tailOf } from "@roslin/base";
import {
  BWRAP,
  exitOf,
  installCommand,
  isNetworkSetting,
  isWithin,
  obtain,
  pick,
  randomId,
  realPathOf,
  runProgram,
  signalProcess,
  which,
} from "@roslin/system";
import { Control, quote } from "../control.ts";
import { machineView, SYSTEM_SECRETS, type View } from "./bwrap-view.ts";
import { closingDescriptors, hasOtherProcesses, ptyOver, withoutContainer } from "./common.ts";
import { type Enclosure, INSIDE, type Machine, type Plan, type Pty, type SandboxKind } from "./kind.ts";

const ISOLATION = ["--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--new-session"];
const INFO_FD = 3;
const ARGS_FD = 4;

/** Linux namespaces, through bubblewrap: the machine's own tools, read-only, around a private home and the workspace. */
export function bwrap({ env, progress }: Machine): SandboxKind {
  const memo = new Memo<{ program: string; view: View }>();
  const ready = () =>
    memo.get("", async () => {
      if (process.platform !== "linux") throw new RoslinError("setup", "bubblewrap runs only on Linux.");
      if (!which("script", env, ["/usr/bin"]) || !which("setsid", env, ["/usr/bin"])) {
        throw new RoslinError(
          "setup",
          `It needs \`script\` and \`setsid\`. Install them with: ${installCommand("util-linux", env)}`,
        );
      }
      const program = await obtain(BWRAP, env, progress);
      const view = machineView(env);
      await runProgram(program, [...ISOLATION, ...viewArguments(view), "/bin/sh", "-c", "true"]).catch((error) => {
        throw new RoslinError("setup", cannotStart(messageOf(error), env), { cause: error });
      });
      return { program, view };
    });

  return {
    name: "bwrap",
    async probe() {
      const { program } = await ready();
      return `${(await runProgram(program, ["--version"])).trim()} at ${program}`;
    },
    async prepare(spec) {
      const verdict = withoutContainer("bwrap", spec);
      await ready();
      return verdict;
    },
    async start(plan) {
      const { program, view } = await ready();
      const variables = { ...pick(env, isNetworkSetting), ...view.env, HOME: INSIDE.home };
      const argv = [program, "--args", String(ARGS_FD), ...sandboxArguments(plan, view)];
      return launch(closingDescriptors(ARGS_FD, argv, env), variables, plan);
    },
  };
}

function cannotStart(why: string, env: Machine["env"]): string {
  const profile = `On Ubuntu 24.04 and later, AppArmor has to allow it: see docs/sandboxes.md, and run: ${installCommand("bubblewrap", env)}`;
  return `bubblewrap cannot start here (${why}). Some containers and distributions forbid user namespaces. ${profile}`;
}

function viewArguments({ paths, links }: View): string[] {
  return [
    ...paths.flatMap((path) => ["--ro-bind", path, path]),
    ...links.flatMap(({ path, target }) => ["--symlink", target, path]),
    ...["--proc", "/proc", "--dev", "/dev"],
  ];
}

function sandboxArguments({ folders, hidden, masks, spec }: Plan, view: View): string[] {
  const inView = [...hidden, ...(process.getuid?.() === 0 ? SYSTEM_SECRETS : [])].filter(existsSync).flatMap((path) => {
    const real = realPathOf(path);
    const isAbove = (folder: string) => real !== realPathOf(folder) && isWithin(real, realPathOf(folder));
    return view.paths.filter(isAbove).map((folder) => join(folder, relative(realPathOf(folder), real)));
  });
  return [
    ...ISOLATION,
    ...(spec.network ? ["--share-net"] : []),
    ...(["temp", "home", "state", "workspace"] as const).flatMap((name) => ["--bind", folders[name], INSIDE[name]]),
    ...["--ro-bind", folders.shared, INSIDE.shared],
    ...viewArguments(view),
    ...[...new Set(inView)].flatMap((path) =>
      statSync(path).isDirectory() ? ["--tmpfs", path] : ["--ro-bind", join(folders.shared, "empty"), path],
    ),
    ...masks.flatMap(({ kind, path, source }) => [
      ...(source === null ? ["--tmpfs"] : [kind === "pinned" ? "--bind" : "--ro-bind", source]),
      join(INSIDE.workspace, path),
    ]),
    // Root may write some of /proc without any capability, and would be writing the machine's.
    ...["/proc/sys", "/proc/sysrq-trigger"].flatMap((path) => ["--ro-bind-try", path, path]),
    ...["--remount-ro", "/", "--chdir", INSIDE.workspace, "--info-fd", String(INFO_FD), "/bin/sh"],
  ];
}

async function launch([file, args]: [string, string[]], env: Record<string, string>, plan: Plan): Promise<Enclosure> {
  const child = spawn(file, args, { env, stdio: ["pipe", "pipe", "pipe", "pipe", "pipe"] });
  // A goal's variables are set only inside. LD_PRELOAD or BASH_ENV would otherwise run its code before there are walls.
  const settings = Object.entries(plan.env).flatMap(([name, value]) => ["--setenv", name, value]);
  (child.stdio[ARGS_FD] as Writable)
    .on("error", () => {})
    .end(settings.map((word) => `${word.replaceAll("\0", "")}\0`).join(""));
  const exited = exitOf(child);
  const control = new Control(child.stdin, child.stdout);
  let complaints = "";
  child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
    complaints = tailOf(complaints + chunk, 500);
  });
  const [info] = await Promise.all([text(child.stdio[INFO_FD] as Readable), control.run("true")]).catch(
    async (error) => {
      child.kill("SIGKILL");
      await exited;
      throw new RoslinError("setup", `The bwrap sandbox did not start: ${complaints.trim()}`, { cause: error });
    },
  );
  const init = (JSON.parse(info) as { "child-pid": number })["child-pid"];
  return {
    folders: INSIDE,
    control,
    procRoot: `/proc/${init}/root/proc`,
    asRoot: null,
    sharesNetwork: true,
    openPty: (argv) => openPty(control, plan, argv),
    isBusy: () => hasOtherProcesses(control),
    async stop() {
      // The kernel ends a namespace's other processes before it reports the end of its first.
      if (child.exitCode === null && child.signalCode === null) signalProcess(init, "SIGKILL");
      await exited;
    },
  };
}

/** Nothing can enter an unprivileged sandbox from outside. So `script` opens the PTY within, and relays it by FIFOs. */
async function openPty(control: Control, { folders }: Plan, argv: string[]): Promise<Pty> {
  const name = `terminal-${randomId(4)}`;
  const [keys, screen] = [join(folders.shared, `${name}.in`), join(folders.shared, `${name}.out`)];
  await runProgram("mkfifo", ["-m", "600", keys, screen]);
  try {
    const pty = ptyOver(
      new Socket({ fd: openSync(keys, constants.O_RDWR | constants.O_NONBLOCK), readable: false }),
      new Socket({ fd: openSync(screen, constants.O_RDONLY | constants.O_NONBLOCK), writable: false }),
    );
    const script = 'SHELL=/bin/sh setsid -f script -q -c "$2" /dev/null <"$1.in" >"$1.out" 2>&1';
    await control.run(script, `${INSIDE.shared}/${name}`, `exec ${argv.map(quote).join(" ")}`).catch(pty.close);
    return pty;
  } finally {
    rmSync(keys);
    rmSync(screen);
  }
}
