import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { settlesWithin } from "@roslin/base";
import { quote } from "./control.ts";
import type { Enclosure, Plan, SandboxKind } from "./kinds/kind.ts";
import { keepFromGit } from "./masks.ts";
import { forwardPorts } from "./ports.ts";
import type { Surveys, System } from "./survey.ts";
import { Capture } from "./terminal/capture.ts";
import { Command, type Gallery } from "./terminal/command.ts";
import { OutputFile } from "./terminal/output-file.ts";
import residentShell from "./terminal/terminal.sh";
import { Terminal } from "./terminal/terminal.ts";

/** Nothing may stop to show a pager or open an editor. */
const QUIET_ENV = {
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

/** Signals the session $2. Its process group is not enough: `timeout` and shells make groups of their own. */
const SIGNAL = `
  kill -s "$1" -- "-$2"
  for process in /proc/[0-9]*; do
    read -r stat <"$process/stat" && set -- "$1" "$2" \${stat##*) } || continue
    [ "$6" = "$2" ] && [ "$5" != "$2" ] && kill -s "$1" "\${process#/proc/}"
  done`;

/** A running sandbox of any kind, with its terminals. */
export class Sandbox {
  private readonly terminals = new Set<Terminal>();
  private spare: Terminal | null = null;
  private isStopping = false;

  private constructor(
    readonly enclosure: Enclosure,
    readonly plan: Plan,
    readonly system: System,
    private readonly closePorts: () => void,
  ) {}

  static async start(kind: SandboxKind, plan: Plan, surveys: Surveys): Promise<Sandbox> {
    writeFileSync(join(plan.folders.shared, "terminal.sh"), residentShell);
    const enclosure = await kind.start({ ...plan, env: { ...QUIET_ENV, ...plan.env } });
    try {
      const system = await surveys.look(plan, enclosure);
      await keepFromGit(enclosure.control, plan.masks);
      return new Sandbox(enclosure, plan, system, await forwardPorts(enclosure.sharesNetwork ? plan.spec.ports : []));
    } catch (error) {
      await enclosure.stop();
      throw error;
    }
  }

  get procRoot(): string | null {
    return this.enclosure.procRoot;
  }

  /** A terminal that nothing else writes to. */
  async takeTerminal(): Promise<Terminal> {
    const { spare } = this;
    this.spare = null;
    if (spare && !spare.isClosed) return spare;
    const { shared, state, workspace } = this.enclosure.folders;
    const argv = [this.system.shell, `${shared}/terminal.sh`, shared, state, workspace];
    const terminal = await Terminal.open(await this.enclosure.openPty(argv));
    this.terminals.add(terminal);
    void terminal.closed.then(() => this.terminals.delete(terminal));
    return terminal;
  }

  /** The command goes by file, because a terminal cuts a line at 4 KB and an argument list ends at 128 KB. */
  run(terminal: Terminal, id: string, text: string, isFresh: boolean, gallery: Gallery): Command {
    const { shared } = this.plan.folders;
    const file = join(shared, "commands", id);
    writeFileSync(file, `${text}\n`);
    const output = new OutputFile(join(shared, "output", `${id}.txt`), `${this.enclosure.folders.shared}/output`);
    const mode = isFresh ? "fresh" : /\b(exec|trap)\b/.test(text) ? "watched" : "carried";
    const redactor = gallery.redactor.copy();
    const command = new Command(
      this,
      terminal,
      new Capture(
        output,
        gallery.recorder.open(Number(id), text, redactor),
        redactor,
        `${this.enclosure.folders.shared}/commands/${id}`,
      ),
      id,
      mode,
      gallery,
    );
    void command.ended.then(() => setImmediate(() => rmSync(file, { force: true })));
    return command;
  }

  giveBack(terminal: Terminal): void {
    if (this.spare) void this.retire(terminal);
    else this.spare = terminal;
  }

  async signal(terminal: Terminal, signal: "TERM" | "KILL"): Promise<void> {
    // Once its shell has gone, the number may be another process's.
    if (terminal.isClosed) return;
    const { control, asRoot } = this.enclosure;
    await control
      .run(`${asRoot ?? ""} /bin/sh -c ${quote(SIGNAL)} sh "$@"`, signal, String(terminal.shell))
      .catch(() => {});
  }

  async retire(terminal: Terminal): Promise<void> {
    await this.signal(terminal, "KILL");
    await settlesWithin(terminal.closed, 1000);
    terminal.close();
  }

  isUp(): Promise<boolean> {
    return this.enclosure.control.run("true").then(
      () => !this.isStopping,
      () => false,
    );
  }

  /** Whether a job or a daemon runs in it. */
  async isBusy(): Promise<boolean> {
    const { spare } = this;
    this.spare = null;
    if (spare) await this.retire(spare);
    return this.terminals.size > 0 || this.enclosure.isBusy().catch(() => false);
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    this.closePorts();
    // On the host, a process that has cleared its environment can be found only by its session.
    if (this.plan.spec.kind === "host") await Promise.all([...this.terminals].map((each) => this.signal(each, "KILL")));
    await this.enclosure.stop();
    for (const terminal of this.terminals) terminal.close();
  }
}
