import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { messageOf, RoslinError, Serial } from "@roslin/base";
import {
  type CopyCalls,
  isolates,
  type SandboxConfig,
  type SandboxFacts,
  type SandboxState,
  type Snapshot,
} from "@roslin/protocol";
import { secretsIn } from "@roslin/system";
import { Commands } from "./commands.ts";
import type { RunnerContext } from "./context.ts";
import type { HostedCopy } from "./copies/hosted.ts";
import type { IsolatedCopy } from "./copies/isolated.ts";
import { CloneDirectory } from "./directory.ts";
import { EffectLog } from "./effect-log.ts";
import { Files } from "./files/files.ts";
import { listWorkspace } from "./files/listing.ts";
import { Jobs } from "./jobs.ts";
import type { LaunchOptions, SandboxId } from "./kinds/kind.ts";
import { type Mask, type ProtectedPaths, planMasks } from "./masks.ts";
import { Sandbox } from "./sandbox.ts";
import { Recorder } from "./terminal/recorder.ts";

/** The states in which a sandbox can be left when an incarnation ends. */
export type LeftState = Exclude<SandboxState, "open">;

/** Starts and stops one clone's sandbox on demand, and owns what outlives it: the effect log, jobs and copy. */
export class SandboxController {
  readonly commands: Commands;
  readonly files: Files;
  readonly effects: EffectLog;
  readonly hosted: HostedCopy | null;
  private readonly isolated: IsolatedCopy | null;
  private readonly directory: CloneDirectory;
  private readonly recorder: Recorder;
  /** Those of this machine, and those of the machine that the goal came from. */
  private readonly protectedPaths: ProtectedPaths;
  /** Everything that starts or stops the sandbox runs in this queue. */
  private readonly lifecycle = new Serial();
  private sandbox: Sandbox | null = null;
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
    this.effects = new EffectLog(directory.folder("notes"));
    this.isolated = workspaces.isolatedCopy(directory, workspace);
    this.hosted = workspaces.hostedCopy(key, workspace);
    this.recorder = new Recorder((frame) => bus.record(key, { ...frame, clone, atMs: Date.now() }));
    this.protectedPaths = {
      hidden: [...workspace.hidden, ...protectedPaths.hidden],
      readOnly: [...(workspace.readOnly ?? []), ...protectedPaths.readOnly],
    };

    // The clone has its own copy, because it also learns what users type to the clone's commands.
    const redactor = context.redactor.copy();
    for (const secret of secretsIn(config.env)) redactor.add(secret);
    const jobs = new Jobs(join(directory.path, "jobs.json"), (mail) =>
      bus.report("jobEnded", { key, clone, id: [key, clone, "job", this.isolated?.id, mail.job].join("/"), mail }),
    );
    const common = { openSandbox: () => this.open(), effects: this.effects, redactor };
    this.commands = new Commands(jobs, { ...common, recorder: this.recorder });
    this.files = new Files({ ...common, directory, locks: this.isolated ? null : context.locks });
  }

  async describe(): Promise<SandboxFacts> {
    const { warnings, launch } = await this.prepare();
    const { spec, folders, masks } = launch;
    // If a port is taken, the clone must fail before any model call has been paid for.
    if (spec.ports.length > 0) await this.open();
    const { mount, ...system } = await this.context.systems.get(launch, async () => (await this.open()).system);
    const masked = (...kinds: Mask["kind"][]) => masks.flatMap(({ kind, path }) => (kinds.includes(kind) ? path : []));
    return {
      kind: spec.kind,
      network: spec.network,
      warnings,
      ...system,
      workspace: mount ?? folders.workspace,
      ...(await listWorkspace(folders.workspace)),
      hidden: masked("hidden"),
      readOnly: masked("committed", "read-only"),
    };
  }

  async logEffect({ id, what, heir }: { id: string; what: string; heir?: string }): Promise<null> {
    if (heir !== undefined) this.directory.copyTo("seen", heir);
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
    if (wanted !== null && wanted === this.copy.id) return this.copy.advance(snapshot).then(() => wanted);
    return this.lifecycle.run(async () => {
      await this.reset("state", "temp");
      return this.copy.create(snapshot, () => this.effects.markLost(intents));
    });
  }

  async checkpoint(): Promise<Snapshot> {
    return this.hosted ? this.hosted.save() : this.copy.checkpoint();
  }

  /** An interrupted renewal is safe to repeat, so it is never logged as begun, only as done. */
  renew(id: string): Promise<true> {
    return this.effects.once(id, null, true, () =>
      this.lifecycle.run(() => this.reset("state", "home", "temp")).then(() => true as const),
    );
  }

  /** After `hibernated` or `none`, this controller starts no more sandboxes. */
  leave(state: LeftState): Promise<void> {
    return this.lifecycle.run(async () => {
      if (state === "kept" || (state === "idle" && (await this.sandbox?.isBusy()))) return;
      if (state === "idle") return this.stop();
      this.isClosed = true;
      this.commands.jobs.abandon(state === "none");
      await this.stop();
      await this.directory.release(this.context.kinds, state);
      if (state === "none") await this.directory.clear("temp", "copy.json", "copy.index", "copy");
    });
  }

  /** Returns the running sandbox, after starting or replacing it if necessary. */
  private open(): Promise<Sandbox> {
    return this.lifecycle.run(async () => {
      if (this.isClosed) throw new RoslinError("fenced", "This clone's sandbox has been closed.");
      if (this.sandbox && (await this.sandbox.needsRestart(this.protectedPaths))) await this.stop();
      this.sandbox ??= await this.start();
      return this.sandbox;
    });
  }

  private async start(): Promise<Sandbox> {
    const { kind, launch } = await this.prepare();
    this.directory.kind = kind.name;
    this.context.watchdog.watch(kind);
    this.directory.createFolders(launch.folders);
    return Sandbox.start(kind, launch, this.context.systems);
  }

  /** Chooses the kind, creates the workspace and works out the mounts. It starts nothing. */
  private async prepare() {
    const { runner, kinds, workspaces, env } = this.context;
    const { directory, protectedPaths, config } = this;
    const { kind, warnings } = await kinds.choose({ ...config.spec, kind: directory.kind ?? config.spec.kind });
    await this.hosted?.ensureCreated();
    const folder = (this.isolated ?? this.hosted)?.folder ?? workspaces.inPlace(directory.id.key, config.workspace);
    createWorkspace(folder);
    const launch: LaunchOptions = {
      ...directory.id,
      runner,
      spec: { ...config.spec, kind: kind.name },
      folders: directory.foldersFor(folder),
      env: config.env,
      hidden: protectedPaths.hidden,
      masks: isolates(kind.name) ? planMasks(folder, protectedPaths, join(directory.path, "masks"), env) : [],
    };
    return { kind, warnings, launch };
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

function createWorkspace(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch (cause) {
    throw new RoslinError("setup", `The workspace cannot be made: ${messageOf(cause)}. Choose another.`, { cause });
  }
}
