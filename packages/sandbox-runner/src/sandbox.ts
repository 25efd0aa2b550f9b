import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { settlesWithin } from "@roslin/base";
import { isolates, networkModeOf } from "@roslin/protocol";
import { toBytes } from "@roslin/workspace";
import { quote } from "./control-shell.ts";
import type { LaunchOptions, SandboxHandle, SandboxKind } from "./kinds/kind.ts";
import { ignorePatterns, isExposed, type ProtectedPaths } from "./masks.ts";
import type { CloneNetwork } from "./network/network.ts";
import type { SystemInfo, SystemInfoCache } from "./system-info.ts";
import terminalScript from "./terminal/terminal.sh";
import { Terminal } from "./terminal/terminal.ts";
import type { Attached } from "./workspaces/workspace.ts";

/** Keeps programs from stopping to show a pager or open an editor. */
const NONINTERACTIVE_ENV = {
  TERM: "xterm-256color",
  LANG: process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8",
  PAGER: "cat",
  GIT_PAGER: "cat",
  MANPAGER: "cat",
  EDITOR: "true",
  GIT_EDITOR: "true",
  DEBIAN_FRONTEND: "noninteractive",
  PYTHON_BASIC_REPL: "1",
};

/** Sends signal $1 to session $2. Its process group is not enough: `timeout` and shells make groups of their own. */
const SIGNAL_SESSION = `
  kill -s "$1" -- "-$2"
  for process in /proc/[0-9]*; do
    read -r stat <"$process/stat" && set -- "$1" "$2" \${stat##*) } || continue
    [ "$6" = "$2" ] && [ "$5" != "$2" ] && kill -s "$1" "\${process#/proc/}"
  done`;

/** Copies the files of $1 to the home folder, unless the clone has its own. The rest are patterns for git to ignore. */
const SET_UP_HOME = `
  cp -Rn "$1/." "$HOME"; shift
  [ $# -gt 0 ] && mkdir -p "$HOME/.config/git" && cd "$HOME/.config/git" &&
    for pattern; do grep -qsxF -e "$pattern" ignore || printf '%s\\n' "$pattern" >>ignore; done`;

/** A running sandbox of any kind, with its terminals. */
export class Sandbox {
  private readonly terminals = new Set<Terminal>();
  /** One terminal is kept open between commands. */
  private idleTerminal: Terminal | null = null;
  private isStopping = false;

  private constructor(
    private readonly kind: SandboxKind,
    readonly handle: SandboxHandle,
    readonly launch: LaunchOptions,
    readonly attached: Attached,
    readonly system: SystemInfo,
    private readonly closeNetwork: () => Promise<void>,
  ) {}

  static async start(
    kind: SandboxKind,
    launch: LaunchOptions,
    attached: Attached,
    systems: SystemInfoCache,
    network: CloneNetwork,
  ): Promise<Sandbox> {
    writeFileSync(join(launch.folders.shared, "terminal.sh"), terminalScript);
    const env = { ...NONINTERACTIVE_ENV, ...launch.env, ROSLIN_NETWORK: networkModeOf(launch.spec) };
    const handle = await kind.start({ ...launch, env });
    try {
      const system = await systems.forRunning(launch, handle);
      await handle.control.run(SET_UP_HOME, launch.homeFiles, ...ignorePatterns(launch.masks, prefixOf(launch)));
      return new Sandbox(kind, handle, launch, attached, system, await network.open(launch, handle));
    } catch (error) {
      await handle.stop();
      throw error;
    }
  }

  /** Returns a terminal that nothing else writes to. */
  async acquireTerminal(): Promise<Terminal> {
    const { idleTerminal } = this;
    this.idleTerminal = null;
    if (idleTerminal && !idleTerminal.isClosed) return idleTerminal;
    const { shared, state, workspace } = this.handle.folders;
    const argv = [this.system.shell, `${shared}/terminal.sh`, shared, state, workspace];
    const terminal = await Terminal.open(await this.handle.openPty(argv));
    this.terminals.add(terminal);
    void terminal.closed.then(() => this.terminals.delete(terminal));
    return terminal;
  }

  releaseTerminal(terminal: Terminal): void {
    if (this.idleTerminal) void this.killTerminal(terminal);
    else this.idleTerminal = terminal;
  }

  async killTerminal(terminal: Terminal): Promise<void> {
    await this.signal(terminal, "KILL");
    await settlesWithin(terminal.closed, 1000);
    terminal.close();
  }

  /** Signals every process of the terminal's session. */
  async signal(terminal: Terminal, signal: "TERM" | "KILL"): Promise<void> {
    // Once its shell has exited, the pid may belong to another process.
    if (terminal.isClosed) return;
    const { control, asRoot } = this.handle;
    await control
      .run(`${asRoot ?? ""} /bin/sh -c ${quote(SIGNAL_SESSION)} sh "$@"`, signal, String(terminal.shellPid))
      .catch(() => {});
  }

  isUp(): Promise<boolean> {
    return this.handle.control.run("true").then(
      () => !this.isStopping,
      () => false,
    );
  }

  /** Whether a job or a background process is running. The idle terminal is closed first, so that it does not count. */
  async isBusy(): Promise<boolean> {
    const { idleTerminal } = this;
    this.idleTerminal = null;
    if (idleTerminal) await this.killTerminal(idleTerminal);
    return this.terminals.size > 0 || this.handle.isBusy().catch(() => false);
  }

  /**
   * Whether the sandbox has died, or a protected path has no mask. An exposed hidden path forces a restart at once. For
   * a read-only path, or dependencies that have changed, the restart waits until it would kill no job.
   */
  async needsRestart(
    { hidden, readOnly }: ProtectedPaths,
    isProtected: LaunchOptions["isProtected"],
  ): Promise<boolean> {
    const { folders, masks } = this.launch;
    if (this.handle.control.isClosed || this.handle.relay?.isClosed) return true;
    if (!isolates(this.kind.name)) return false;
    if (isExposed(folders.workspace, hidden, masks)) return true;
    if (isProtected !== this.launch.isProtected) return true;
    const { files, readOnly: more = [], isStale } = this.attached;
    const hasDetached = masks.some(
      ({ kind, path, inode }) => kind === "protected" && files.stat(toBytes(path))?.ino !== inode,
    );
    const isOutdated = hasDetached || isStale?.() || isExposed(folders.workspace, [...readOnly, ...more], masks);
    return isOutdated && !(await this.isBusy());
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    await this.closeNetwork();
    // Without isolation, a process that has cleared its environment can be found only by its session.
    if (!isolates(this.kind.name)) await Promise.all([...this.terminals].map((each) => this.signal(each, "KILL")));
    await this.handle.stop();
    for (const terminal of this.terminals) terminal.close();
  }
}

/** The workspace's path from the top of a repository that lies above it in the sandbox. */
function prefixOf({ workspacePath, mounts }: LaunchOptions): string {
  const tops = mounts.flatMap(({ target }) => (target.endsWith("/.git") ? target.slice(0, -".git".length) : []));
  const top = tops.find((each) => workspacePath.startsWith(each));
  return top === undefined ? "" : `${workspacePath.slice(top.length)}/`;
}
