import { join } from "node:path";
import { RoslinError, Serial } from "@roslin/base";
import {
  type CommandRequest,
  type CommandResult,
  type CopyCalls,
  type FolderGuides,
  type FolderGuidesRequest,
  type Guidance,
  hostListsOf,
  isHosted,
  type JobRequest,
  type JobResult,
  NO_FILES,
  networkModeOf,
  type RunnerCalls,
  type SandboxConfig,
  type SandboxFacts,
  type SandboxState,
  type Snapshot,
} from "@roslin/protocol";
import { secretsIn } from "@roslin/system";
import { Bridge } from "./agent/bridge.ts";
import { Commands } from "./commands.ts";
import type { RunnerContext } from "./context.ts";
import { CloneDirectory } from "./directory.ts";
import { EffectLog } from "./effect-log.ts";
import { Files } from "./files/files.ts";
import { listWorkspace } from "./files/listing.ts";
import { CloneGuidance } from "./guidance/guidance.ts";
import { Jobs } from "./jobs.ts";
import type { SandboxId } from "./kinds/kind.ts";
import { planLaunch } from "./launch.ts";
import type { Mask, ProtectedPaths } from "./masks.ts";
import { CloneNetwork } from "./network/network.ts";
import { Protection } from "./protect.ts";
import { Sandbox } from "./sandbox.ts";
import { OutputFolder } from "./terminal/output-folder.ts";
import { Recorder } from "./terminal/recorder.ts";
import type { HostedCopy } from "./workspaces/hosted.ts";
import type { IsolatedCopy } from "./workspaces/isolated.ts";
import { runOnOverlay } from "./workspaces/renames.ts";
import type { SandboxWorkspace } from "./workspaces/workspace.ts";

/** The states in which a sandbox can be left when an incarnation ends. */
export type LeftState = Exclude<SandboxState, "open">;

/** Starts and stops one clone's sandbox on demand, and owns what outlives it: the effect log, jobs and copy. */
export class SandboxController {
  readonly commands: Commands;
  readonly files: Files;
  readonly effects: EffectLog;
  readonly hosted: HostedCopy | null;
  /** The process that runs the newest incarnation's agent, if it has one. */
  bridge: Bridge | null = null;
  private readonly isolated: IsolatedCopy | null;
  private readonly directory: CloneDirectory;
  private readonly guidance: CloneGuidance;
  private readonly recorder: Recorder;
  private readonly network: CloneNetwork;
  /** The paths that this machine protects, and those that the machine which the goal came from does. */
  private readonly protectedPaths: ProtectedPaths;
  /** Everything that starts or stops the sandbox runs in this queue. */
  private readonly lifecycle = new Serial();
  private sandbox: Sandbox | null = null;
  private protection = new Protection([]);
  private isClosed = false;

  constructor(
    private readonly context: RunnerContext,
    { key, clone }: SandboxId,
    private readonly config: SandboxConfig,
  ) {
    const { bus, workspaces, protectedPaths } = context;
    const { workspace } = config;
    const directory = new CloneDirectory(context.home, { key, clone });
    this.directory = directory;
    // Homes have the log under this name, so it must not change.
    this.effects = new EffectLog(directory.folder("notes"), () => this.workspace.flush?.());
    this.isolated = workspace.mode === "isolated" ? workspaces.isolatedCopy(directory, config) : null;
    this.hosted = isHosted(workspace) ? workspaces.hostedCopy(key, workspace) : null;
    this.recorder = new Recorder(bus, { key, clone });
    this.protectedPaths = {
      hidden: [...workspace.hidden, ...protectedPaths.hidden],
      readOnly: [...(workspace.readOnly ?? []), ...protectedPaths.readOnly],
    };

    // The clone has its own copy, because it also learns what users type to the clone's commands.
    const redactor = context.redactor.copy();
    for (const secret of secretsIn(config.env)) redactor.add(secret);
    this.network = new CloneNetwork(context, { key, clone }, redactor);
    const jobs = new Jobs(join(directory.path, "jobs.json"), async (mail) => {
      const id = [key, clone, "job", this.isolated?.id, mail.job].join("/");
      const notices = await this.network.takeNotices(mail.exitCode);
      await bus.report("jobEnded", { key, clone, id, mail: { ...mail, ...(notices.length > 0 && { notices }) } });
    });
    const common = { openSandbox: () => this.open(), effects: this.effects, redactor };
    this.guidance = new CloneGuidance(context.bundles, context.warned, redactor);
    const outputFolder = new OutputFolder(join(directory.path, "shared", "output"));
    this.commands = new Commands(jobs, { ...common, outputFolder, recorder: this.recorder });
    this.files = new Files({ ...common, directory, locks: this.isolated ? null : context.locks });
  }

  /** A changed goal file can protect other paths, and change the clone's item. */
  update({ protect, itemEnv }: SandboxConfig): void {
    if (protect.join("\0") !== this.protection.typed.join("\0")) this.protection = new Protection(protect);
    this.commands.itemEnv = itemEnv;
  }

  /** `config` is the newest, since a changed goal file can name other skills. */
  async describe(config: SandboxConfig): Promise<SandboxFacts> {
    const { warnings, launch, attached } = await this.lifecycle.run(() => this.prepare());
    const { spec, masks } = launch;
    // If a port is taken, the clone must fail before any model call has been paid for.
    if (spec.ports.length > 0) await this.open();
    const system = await this.context.systems.get(launch, async () => (await this.open()).system);
    const masked = (...kinds: Mask["kind"][]) => masks.flatMap(({ kind, path }) => (kinds.includes(kind) ? path : []));
    return {
      kind: spec.kind,
      network: spec.network !== false,
      ...(networkModeOf(spec) === "guarded" && { guard: hostListsOf(spec) }),
      warnings: [...warnings, ...(attached.warnings ?? [])],
      ...system,
      workspace: launch.workspacePath,
      files: listWorkspace(attached.files),
      hasGit: attached.hasGit,
      hasGuide: this.guidance.exists({ launch, attached }, config),
      hidden: masked("hidden"),
      readOnly: masked("committed", "read-only"),
    };
  }

  async guide({ sandbox: config, maxChars }: Parameters<RunnerCalls["guide"]>[0]): Promise<Guidance> {
    return this.guidance.forPrompt(await this.lifecycle.run(() => this.prepare()), config, maxChars);
  }

  /** Adds to the result of an action on `paths` the instructions of their folders, if the clone has asked for those. */
  async withGuides<Result extends object>(
    { sandbox: config, guides }: { sandbox: SandboxConfig; guides?: FolderGuidesRequest },
    paths: string[],
    action: Promise<Result>,
  ): Promise<Result & { found?: FolderGuides }> {
    const result = await action;
    const found = guides && this.sandbox && (await this.guidance.forFolders(this.sandbox, config, paths, guides));
    return found ? { ...result, found } : result;
  }

  async run(request: CommandRequest): Promise<CommandResult> {
    const run = (each: CommandRequest) => {
      const work = () => this.commands.run(each);
      return each.snapshot === undefined ? work() : this.copy.tryOut(each.snapshot, work);
    };
    if (!this.isolated) return this.withNotices(await run(request));
    const flatten = async (mayEndJobs: boolean) => {
      await this.copy.settled();
      await this.lifecycle.run(async () => {
        if (!mayEndJobs && (await this.sandbox?.isBusy())) return;
        await this.stop();
        await this.copy.flatten();
      });
    };
    return this.withNotices(await runOnOverlay(request, { copy: this.isolated, effects: this.effects, run, flatten }));
  }

  async startBridge(command: string): Promise<{ workspace: string }> {
    const sandbox = await this.open();
    this.commands.writeItemEnv(sandbox);
    await this.lifecycle.run(async () => {
      this.bridge ??= await Bridge.start(sandbox, command, this.context.env);
    });
    return { workspace: sandbox.handle.folders.workspace };
  }

  /** No agent may go on working when its incarnation has ended. */
  stopBridge(): Promise<void> {
    return this.lifecycle.run(async () => {
      const { bridge } = this;
      this.bridge = null;
      if (bridge && !(await bridge.stop())) await this.stop();
    });
  }

  async job(request: JobRequest): Promise<JobResult> {
    const result = await this.commands.job(request);
    return result.state === "unknown" ? result : this.withNotices(result);
  }

  async logEffect({ id, what, heirs = [] }: { id: string; what: string; heirs?: string[] }): Promise<null> {
    for (const heir of heirs) this.directory.copyTo("seen", heir);
    // An extension can change the workspace too.
    await this.workspace.beforeEffect?.();
    await this.effects.begin(id, what);
    return null;
  }

  get copy(): IsolatedCopy {
    if (!this.isolated) throw new RoslinError("bad_input", "This clone's workspace is not isolated.");
    return this.isolated;
  }

  /** Any copy here but the one asked for is out of date. It is deleted with its sandbox, except for the home folder. */
  async openCopy({ copy, isBehind, snapshot, intents }: Parameters<CopyCalls["openCopy"]>[0]): Promise<string> {
    const wanted = isBehind ? this.copy.id : copy;
    // A trial that an earlier incarnation began would hold the copy until its check ends.
    this.commands.endTrials();
    if (wanted !== null && wanted === this.copy.id) return this.copy.advance(snapshot).then(() => wanted);
    const { kind } = await this.chooseKind();
    await this.copy.settled();
    return this.lifecycle.run(async () => {
      await this.reset("state", "temp");
      this.directory.kind = kind.name;
      return this.copy.create(snapshot, kind.name, () => this.effects.markLost(intents));
    });
  }

  async checkpoint(): Promise<{ snapshot: Snapshot; restored?: string[] }> {
    const { isolated, hosted, protection } = this;
    if (isolated) return isolated.checkpoint(protection.typed.length > 0 ? protection.covers : null);
    await this.workspace.endTurn?.();
    // An agent's own calls are not effects of the runner's, so nothing has flushed them.
    if (this.bridge) await this.workspace.flush?.();
    return { snapshot: (await hosted?.save()) ?? NO_FILES };
  }

  /** An interrupted renewal is safe to repeat, so it is never logged as begun, only as done. */
  renew(id: string): Promise<true> {
    return this.effects.once(id, null, true, () =>
      this.lifecycle.run(() => this.reset("state", "home", "temp")).then(() => true as const),
    );
  }

  /** After `hibernated` or `none`, this controller starts no more sandboxes. Returns whether none is running. */
  async leave(state: LeftState): Promise<boolean> {
    await this.stopBridge();
    const hasStopped = await this.lifecycle.run(async () => {
      if (state === "kept" || (state === "idle" && (await this.sandbox?.isBusy()))) return false;
      if (state === "idle") return this.stop().then(() => true);
      this.isClosed = true;
      this.commands.jobs.abandon(state === "none");
      await this.stop();
      await this.directory.release(this.context.kinds, state);
      return true;
    });
    // A trial holds the copy and may be waiting for the lifecycle, so the workspace is left outside of that.
    if (state === "kept") await this.workspace.endTurn?.();
    if (hasStopped) await this.workspace.detach?.();
    if (state === "hibernated") await this.isolated?.hibernate();
    if (state === "none") await Promise.all([this.directory.clear("temp"), this.isolated?.delete()]);
    return hasStopped;
  }

  private get workspace(): SandboxWorkspace {
    const { key, clone } = this.directory.id;
    const { hidden } = this.protectedPaths;
    return (
      this.isolated ?? this.hosted ?? this.context.workspaces.inPlace(key, this.config.workspace, hidden).for(clone)
    );
  }

  private async withNotices<Result extends CommandResult>(result: Result): Promise<Result> {
    const ofWorkspace = (await this.workspace.afterCommand?.()) ?? [];
    const notices = [
      ...(result.notices ?? []),
      ...ofWorkspace,
      ...(await this.network.takeNotices(result.state === "exited" ? result.exitCode : null)),
    ];
    return notices.length > 0 ? { ...result, notices } : result;
  }

  /** Returns the running sandbox, after starting or replacing it if necessary. */
  private open(): Promise<Sandbox> {
    return this.lifecycle.run(async () => {
      if (this.sandbox && (await this.sandbox.needsRestart(this.protectedPaths, this.protection.covers)))
        await this.stop();
      this.sandbox ??= await this.start();
      await this.workspace.beforeEffect?.();
      return this.sandbox;
    });
  }

  private async start(): Promise<Sandbox> {
    const { kind, launch, attached } = await this.prepare();
    this.directory.kind = kind.name;
    this.context.watchdog.watch(kind);
    this.directory.createFolders(launch.folders);
    return Sandbox.start(kind, launch, attached, this.context.systems, this.network);
  }

  private chooseKind() {
    const { spec } = this.config;
    return this.context.kinds.choose({ ...spec, kind: this.directory.kind ?? spec.kind });
  }

  /** Chooses the kind, makes the workspace ready and works out the mounts. It starts no sandbox. */
  private async prepare() {
    if (this.isClosed) throw new RoslinError("fenced", "This clone's sandbox has been closed.");
    const { directory, config, protectedPaths, protection } = this;
    const { kind, warnings } = await this.chooseKind();
    const attached = await this.workspace.attach(kind.name);
    const launch = await planLaunch(
      this.context,
      { directory, config, protectedPaths, protection },
      kind.name,
      attached,
    );
    return { kind, warnings, launch, attached };
  }

  private async stop(): Promise<void> {
    const { sandbox } = this;
    this.sandbox = null;
    await sandbox?.stop();
    await this.recorder.drained();
  }

  /** Deletes the sandbox, its jobs and the named folders of the clone's directory. */
  private async reset(...folders: string[]): Promise<void> {
    this.commands.jobs.abandon(true);
    await this.stop();
    await this.directory.release(this.context.kinds, "none");
    await this.directory.clear(...folders);
  }
}
