import { existsSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { Memo, messageOf, RoslinError } from "@roslin/base";
import { networkModeOf } from "@roslin/protocol";
import {
  BWRAP,
  certificateVariables,
  type Env,
  installCommand,
  isWithin,
  networkVariables,
  obtain,
  realPathOf,
  runProgram,
  which,
} from "@roslin/system";
import { checkWithoutContainer, hasOtherProcesses } from "../common.ts";
import {
  foldersInside,
  INSIDE,
  type KindContext,
  type LaunchOptions,
  type SandboxKind,
  workspaceMounts,
} from "../kind.ts";
import { type HostMounts, hostMounts, SYSTEM_SECRETS } from "./mounts.ts";
import { lookUpFiles } from "./network.ts";
import { openPipes } from "./pipes.ts";
import { ARGS_FD, INFO_FD, spawnSandbox } from "./process.ts";
import { openPty } from "./pty.ts";

const ISOLATION = ["--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--new-session"];

/** Linux namespaces, through bubblewrap. It has the machine's tools, read-only, a private home and the workspace. */
export function bwrap({ env, progress }: KindContext): SandboxKind {
  const memo = new Memo<{ program: string; mounts: HostMounts }>();
  const networkProbe = new Memo<void>();
  const ready = () =>
    memo.get("", async () => {
      if (process.platform !== "linux") throw new RoslinError("setup", "bubblewrap runs only on Linux.");
      if (!which("script", env, ["/usr/bin"]) || !which("setsid", env, ["/usr/bin"])) {
        const install = installCommand("util-linux", env);
        throw new RoslinError("setup", `It needs \`script\` and \`setsid\`. Install them with: ${install}`);
      }
      const program = await obtain(BWRAP, env, progress);
      const mounts = hostMounts(env);
      await runProgram(program, [...ISOLATION, ...mountArguments(mounts), "/bin/sh", "-c", "true"]).catch((error) => {
        throw new RoslinError("setup", cannotStart(messageOf(error), env), { cause: error });
      });
      return { program, mounts };
    });
  const probeNetwork = () =>
    networkProbe.get("", async () => {
      const { program, mounts } = await ready();
      const argv = [program, ...ISOLATION, ...mountArguments(mounts), "--info-fd", String(INFO_FD), "/bin/sh"];
      await (await spawnSandbox({ argv, variables: {}, settings: [] }, true, env)).stop();
    });

  return {
    name: "bwrap",
    async probe() {
      const { program } = await ready();
      const caveat = await probeNetwork().then(
        () => "",
        (error) => `. ${messageOf(error)}`,
      );
      return `${(await runProgram(program, ["--version"])).trim()} at ${program}${caveat}`;
    },
    async prepare(spec) {
      const checked = checkWithoutContainer("bwrap", spec);
      await (networkModeOf(spec) === "guarded" ? probeNetwork() : ready());
      return checked;
    },
    async start(launch) {
      const { program, mounts } = await ready();
      const mode = networkModeOf(launch.spec);
      // Elsewhere the gateway uses the proxy, so the sandbox needs neither its address nor its password.
      const network = mode === "host" ? networkVariables(env, launch.env) : certificateVariables(env);
      const variables = { ...network, ...mounts.env, HOME: INSIDE.home };
      const argv = [...launch.launcher, program, "--args", String(ARGS_FD), ...sandboxArguments(launch, mounts)];
      const settings = Object.entries(launch.env).flatMap(([name, value]) => ["--setenv", name, value]);
      const { init, control, relay, stop } = await spawnSandbox({ argv, variables, settings }, mode === "guarded", env);
      const procRoot = `/proc/${init}/root/proc`;
      return {
        folders: foldersInside(launch),
        control,
        procRoot,
        asRoot: null,
        sharesNetwork: mode === "host",
        relay,
        openPty: (argv) => openPty({ control, procRoot, shared: launch.folders.shared }, argv),
        openPipes: (argv) => openPipes({ control, shared: launch.folders.shared }, argv),
        isBusy: () => hasOtherProcesses(control),
        stop,
      };
    },
  };
}

function cannotStart(why: string, env: Env): string {
  const profile = `On Ubuntu 24.04 and later, AppArmor has to allow it: see docs/sandboxes.md, and run: ${installCommand("bubblewrap", env)}`;
  return `bubblewrap cannot start here (${why}). Some containers and distributions forbid user namespaces. ${profile}`;
}

function mountArguments({ paths, links }: HostMounts): string[] {
  return [
    // A folder on the PATH can go while the runner lives, as `node_modules/.bin` does during `npm ci`.
    ...paths.flatMap((path) => ["--ro-bind-try", path, path]),
    ...links.flatMap(({ path, target }) => ["--symlink", target, path]),
    ...["--proc", "/proc", "--dev", "/dev"],
  ];
}

function sandboxArguments(launch: LaunchOptions, mounts: HostMounts): string[] {
  const { folders, hidden, spec, workspacePath } = launch;
  const binds = workspaceMounts(launch);
  const network = networkModeOf(spec);
  // A clone can write to its temporary folder, and could redirect a mount there by a link. A mount point stays put.
  const anchors = [...new Set(binds.flatMap(({ target }) => /^\/tmp\/[^/]+(?=\/)/.exec(target) ?? []))].filter(
    (anchor) => anchor !== workspacePath,
  );
  const toHide = [...hidden, ...(process.getuid?.() === 0 ? SYSTEM_SECRETS : [])].filter(existsSync).flatMap((path) => {
    const real = realPathOf(path);
    const isAbove = (folder: string) => real !== realPathOf(folder) && isWithin(real, realPathOf(folder));
    return mounts.paths.filter(isAbove).map((folder) => join(folder, relative(realPathOf(folder), real)));
  });
  return [
    ...ISOLATION,
    ...(network === "host" ? ["--share-net"] : []),
    // Under a launcher, bubblewrap would otherwise take itself for root.
    ...["--uid", String(process.getuid?.()), "--gid", String(process.getgid?.())],
    ...(["temp", "home", "state"] as const).flatMap((name) => ["--bind", folders[name], INSIDE[name]]),
    ...["--ro-bind", folders.shared, INSIDE.shared],
    ...anchors.flatMap((anchor) => ["--tmpfs", anchor]),
    ...mountArguments(mounts),
    ...(network === "guarded" ? lookUpFiles(folders.shared) : []),
    ...[...new Set(toHide)].flatMap((path) =>
      statSync(path).isDirectory() ? ["--tmpfs", path] : ["--ro-bind", join(folders.shared, "empty"), path],
    ),
    ...binds.flatMap(({ source, target, isReadOnly }) => [
      ...(source === null ? ["--tmpfs"] : [isReadOnly ? "--ro-bind" : "--bind", source]),
      target,
    ]),
    ...(workspacePath === INSIDE.workspace ? [] : ["--symlink", workspacePath, INSIDE.workspace]),
    ...anchors.flatMap((anchor) => ["--remount-ro", anchor]),
    // Root can write these without any capability, and the writes would affect the whole machine.
    ...["/proc/sys", "/proc/sysrq-trigger"].flatMap((path) => ["--ro-bind-try", path, path]),
    ...["--remount-ro", "/", "--chdir", workspacePath, "--info-fd", String(INFO_FD), "/bin/sh"],
  ];
}
