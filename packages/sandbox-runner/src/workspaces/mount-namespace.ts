import { mkdirSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { RoslinError } from "@roslin/base";
import { type Env, exitOf, removeTree, runProgram, spawnChild, which } from "@roslin/system";
import { ControlShell } from "../control-shell.ts";
import { closingDescriptors } from "../kinds/common.ts";

/**
 * The layers are passed as descriptors, since a comma or a colon in a path would be read as syntax. `volatile` saves
 * flushing the whole disk at each unmount, and the work folder that it marks is never used again.
 */
const MOUNT = `PATH=/usr/bin:/bin:/usr/sbin:/sbin
mount -t overlay -o userxattr,volatile,lowerdir=/proc/self/fd/3,upperdir=/proc/self/fd/4,workdir=/proc/self/fd/5 \\
  overlay "$4" 3<"$1" 4<"$2" 5<"$3"`;

/**
 * Holds one copy's overlays, which an ordinary user can mount only in a namespace. The copy's sandbox starts inside it,
 * and the runner reaches the same mounts through /proc, so both always see the same files. It ends with the runner.
 */
export class MountNamespace {
  private constructor(
    private readonly shell: ControlShell,
    private readonly pid: number,
    /** The command that runs another in the namespace. */
    readonly launcher: string[],
    readonly close: () => Promise<unknown>,
  ) {}

  static async open(env: Env): Promise<MountNamespace> {
    const [unshare, nsenter] = ["unshare", "nsenter"].map((name) => which(name, env, ["/usr/bin"]));
    if (!unshare || !nsenter) throw new RoslinError("setup", "Overlays need `unshare` and `nsenter`, from util-linux.");
    const argv = [unshare, "--user", "--map-root-user", "--mount", "/bin/sh"];
    const child = spawnChild(...closingDescriptors(2, argv, env), {
      cwd: "/",
      env: {},
      stdio: ["pipe", "pipe", "ignore"],
    });
    const exited = exitOf(child);
    const shell = new ControlShell(child.stdin, child.stdout);
    await shell.run("true");
    const pid = child.pid ?? 0;
    const launcher = [nsenter, `--target=${pid}`, "--user", "--mount", "--preserve-credentials"];
    return new MountNamespace(shell, pid, launcher, () => {
      child.kill("SIGKILL");
      return exited;
    });
  }

  /** Whether a sandbox can have overlays whose upper layers lie in `folder`. */
  static async isSupported(folder: string, env: Env): Promise<boolean> {
    if (process.platform !== "linux" || env.ROSLIN_OVERLAYS === "off") return false;
    const scratch = mkdtempSync(join(folder, "overlay-"));
    const namespace = await MountNamespace.open(env).catch(() => null);
    try {
      mkdirSync(join(scratch, "lower", "a"), { recursive: true });
      if (!(await namespace?.overlay(join(scratch, "lower"), join(scratch, "layer"), join(scratch, "lower"))))
        return false;
      // Replacing a folder needs extended attributes, and a sandbox needs a user namespace within this one.
      const [program = "", ...args] = namespace?.launcher ?? [];
      const script = 'rmdir "$1" && mkdir "$1" && unshare --user --map-root-user --mount true';
      await runProgram(program, [...args, "/bin/sh", "-c", script, "sh", join(scratch, "lower", "a")], { env });
      return true;
    } catch {
      return false;
    } finally {
      await namespace?.close();
      await removeTree(scratch);
    }
  }

  get isClosed(): boolean {
    return this.shell.isClosed;
  }

  /** The path by which this process reaches `path` as the namespace has it. */
  reach(path: string): string {
    return `/proc/${this.pid}/root${path}`;
  }

  /** Mounts `lower` at `target`, with its changes going to `upper` in the folder `layer`. False if that is refused. */
  async overlay(lower: string, layer: string, target: string): Promise<boolean> {
    const [upper, work] = [join(layer, "upper"), join(layer, "work")];
    await removeTree(work);
    for (const folder of [upper, work]) mkdirSync(folder, { recursive: true });
    return (await this.shell.run(MOUNT, lower, upper, work, target)).exitCode === 0;
  }
}
