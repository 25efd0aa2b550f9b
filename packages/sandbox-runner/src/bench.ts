import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { messageOf, type Redactor, RoslinError, Serial } from "@roslin/base";
import {
  type CommandRequest,
  type CommandResult,
  type CopyCalls,
  describeEffect,
  type FileAction,
  type FileResult,
  type JobRequest,
  type JobResult,
  NO_OUTPUT,
  type RecordedFrame,
  type SandboxConfig,
  type SandboxFacts,
  type SandboxState,
  type Snapshot,
} from "@roslin/protocol";
import { type Env, type Home, secretsIn } from "@roslin/system";
import type { HostedCopy } from "./copies/hosted.ts";
import type { OwnCopy } from "./copies/own.ts";
import type { Workspaces } from "./copies/workspaces.ts";
import { EffectLog } from "./effect-log.ts";
import { removeDraft } from "./files/access.ts";
import type { WorkspaceLocks } from "./files/locks.ts";
import { FileTools } from "./files/tools.ts";
import { SeenVersions } from "./files/versions.ts";
import { glanceAt } from "./glance.ts";
import type { Guard } from "./guard.ts";
import { Jobs, type ReportJob } from "./jobs.ts";
import type { Choice, Kinds } from "./kinds/index.ts";
import type { Plan, SandboxId } from "./kinds/kind.ts";
import { Locker } from "./locker.ts";
import { type Guarded, isExposed, type Mask, planMasks } from "./masks.ts";
import { Sandbox } from "./sandbox.ts";
import type { Surveys } from "./survey.ts";
import { Recorder } from "./terminal/recorder.ts";
import { Viewing } from "./viewing.ts";

const LOST_FILE: FileResult = { state: "refused", why: "lost" };

/** What all the benches of one runner share. */
export interface Workshop {
  runner: string;
  home: Home;
  env: Env;
  kinds: Kinds;
  locks: WorkspaceLocks;
  redactor: Redactor;
  /** What no sandbox of this runner may read, and what none may change. */
  guarded: Guarded;
  surveys: Surveys;
  guard: Guard;
  workspaces: Workspaces;
  record(key: string, frame: RecordedFrame): Promise<void>;
}

/** One clone's place on a runner: its jobs, its log of effects, and a sandbox that is started whenever one is needed. */
export class Bench {
  readonly jobs: Jobs;
  readonly viewing: Viewing;
  private readonly own: OwnCopy | null;
  private readonly hosted: HostedCopy | null;
  /** The runner's, and what people have typed to this clone's commands. */
  private readonly redactor: Redactor;
  private readonly hurries = new Map<string, AbortController>();
  private readonly locker: Locker;
  private readonly recorder: Recorder;
  readonly effects: EffectLog;
  private readonly changes = new Serial();
  private sandbox: Sandbox | null = null;
  private isClosed = false;

  constructor(
    private readonly shop: Workshop,
    id: SandboxId,
    private readonly order: SandboxConfig,
    report: (mail: Parameters<ReportJob>[0], copy: string | null) => Promise<void>,
  ) {
    this.locker = new Locker(shop.home, id);
    this.effects = new EffectLog(this.locker.folder("notes"));
    this.own = shop.workspaces.ownCopy(this.locker, order.workspace);
    this.hosted = shop.workspaces.hostedCopy(id.key, order.workspace);
    this.jobs = new Jobs(join(this.locker.path, "jobs.json"), (mail) => report(mail, this.own?.id ?? null));
    this.recorder = new Recorder((frame) => shop.record(id.key, { ...frame, clone: id.clone, atMs: Date.now() }));
    this.viewing = new Viewing(this.jobs);
    this.redactor = shop.redactor.copy();
    for (const secret of secretsIn(order.env)) this.redactor.add(secret);
  }

  /** The running sandbox. One that has died is replaced, and so is one whose masks have come off. */
  open(): Promise<Sandbox> {
    return this.changes.run(async () => {
      if (this.isClosed) throw new RoslinError("fenced", "This clone's sandbox has been closed.");
      if (this.sandbox && (await this.isSpent(this.sandbox))) await this.stop();
      this.sandbox ??= await this.start();
      return this.sandbox;
    });
  }

  async describe(): Promise<SandboxFacts> {
    const { kind, warnings, plan } = await this.prepare();
    const { workspace } = plan.folders;
    // A port that cannot be had is to fail the clone before its model has been paid for.
    if (plan.spec.ports.length > 0) await this.open();
    const { mount, ...system } = await this.shop.surveys.find(plan, async () => (await this.open()).system);
    const place = { workspace: mount ?? workspace, ...(await glanceAt(workspace)) };
    const masked = (...kinds: Mask["kind"][]) =>
      plan.masks.flatMap(({ kind, path }) => (kinds.includes(kind) ? path : []));
    const guarded = { hidden: masked("hidden"), readOnly: masked("committed", "read-only") };
    return { kind: kind.name, network: plan.spec.network, warnings, ...system, ...place, ...guarded };
  }

  get copy(): OwnCopy {
    if (!this.own) throw new RoslinError("bad_input", "This clone's workspace is not isolated.");
    return this.own;
  }

  /** Whatever is here from an earlier stay is out of date, and goes. Only the clone's home folder is left. */
  async arrive({ copy: known, isBehind, snapshot, intents }: Parameters<CopyCalls["openCopy"]>[0]): Promise<string> {
    const copy = isBehind ? this.copy.id : known;
    if (copy !== null && copy === this.copy.id) return this.copy.advance(snapshot).then(() => copy);
    return this.changes.run(async () => {
      await this.clearSandbox("state", "temp");
      return this.copy.make(snapshot, () => this.effects.forfeit(intents));
    });
  }

  async intend({ id, what, heir }: { id: string; what: string; heir?: string }): Promise<null> {
    if (heir !== undefined) this.locker.bequeath("seen", heir);
    await this.effects.begin(id, what);
    return null;
  }

  forfeit(intents: string[]): null {
    this.effects.forfeit(intents);
    return null;
  }

  async checkpoint(): Promise<Snapshot> {
    return this.hosted ? this.hosted.save() : this.copy.checkpoint();
  }

  /** Where the sandbox sees what the runner lays out for it. */
  async sharedFolder(): Promise<string> {
    return (await this.open()).enclosure.folders.shared;
  }

  run(request: CommandRequest): Promise<CommandResult> {
    const { id, command: text, waitMs, overdue, attended, fresh, maxChars } = request;
    const what = fresh ? null : describeEffect(text);
    return this.effects.once<CommandResult>(id, what, { state: "lost", output: NO_OUTPUT }, async (begin) => {
      const sandbox = await this.open();
      const terminal = await sandbox.takeTerminal();
      const { signal: hurry } = this.hurryOf(id);
      await begin();
      if (hurry.reason === "kill") {
        sandbox.giveBack(terminal);
        return { state: "killed", output: NO_OUTPUT };
      }
      const { recorder, redactor } = this;
      const command = this.viewing.show(redactor.text(text), (track) =>
        sandbox.run(terminal, id, text, fresh, { track, recorder, redactor }),
      );
      const untilMs = performance.now() + waitMs;
      let why = await command.wait(waitMs, "exit", hurry);
      // With nobody to answer, a prompt gets what it would get from /dev/null.
      while (why === "waiting" && !attended) {
        command.type("^D");
        why = await command.wait(untilMs - performance.now(), "exit", hurry);
      }
      this.hurries.delete(id);
      if (why === "overdue" && (overdue === "kill" || hurry.reason === "kill")) await command.kill();
      const result = command.ending && (await command.result(maxChars));
      if (result) return result;

      const { exitCode } = command;
      const output = await command.capture.take(maxChars);
      const job = this.jobs.add(command, text);
      return exitCode === null
        ? { state: "running", job, output, waiting: why === "waiting" }
        : { state: "exited", exitCode, job, output };
    });
  }

  job(request: JobRequest): Promise<JobResult> {
    return this.effects.once<JobResult>(
      request.id,
      request.input === null ? null : describeEffect(request.input),
      { state: "lost", output: NO_OUTPUT, job: request.job ?? 0 },
      async (begin) => {
        await begin();
        return this.jobs
          .attend(request, this.hurryOf(request.id).signal)
          .finally(() => this.hurries.delete(request.id));
      },
    );
  }

  /** It may overtake the call that it is for. */
  hurry(id: string, kill: boolean): void {
    this.hurryOf(id).abort(kill ? "kill" : "wait no more");
  }

  async file(id: string, file: FileAction): Promise<FileResult> {
    const sandbox = await this.open();
    const tools = this.toolsIn(sandbox);
    if (file.action === "read") return tools.read(file);
    const { key, clone } = this.locker.id;
    const draft = `.roslin-${key.slice(0, 6)}-${clone}-${id}`;
    const change = () => tools.change(file, draft);
    const result = await this.effects.once<FileResult>(id, describeEffect(file), LOST_FILE, async (begin) => {
      await begin();
      return this.own ? change() : this.shop.locks.hold(sandbox.plan.folders.workspace, change);
    });
    if (result.state === "refused" && result.why === "lost") await removeDraft(await this.open(), file.path, draft);
    return result;
  }

  async guide(): Promise<string | null> {
    return this.toolsIn(await this.open()).guide();
  }

  async attach(name: string, text: string): Promise<string> {
    const shared = await this.sharedFolder();
    writeFileSync(join(this.locker.folder("shared", "mail"), basename(name)), text);
    return `${shared}/mail/${basename(name)}`;
  }

  /** Ends at the end of a line where it can, so that the next excerpt starts at the start of one. */
  excerpt(file: string, offset: number, length: number): { text: string; next: number | null } {
    const all = readFileSync(join(this.locker.path, "shared", "output", basename(file)));
    const part = all.subarray(offset, offset + length);
    if (offset + length >= all.length) return { text: part.toString(), next: null };
    const end = part.lastIndexOf("\n") + 1 || part.length;
    return { text: part.toString("utf8", 0, end), next: offset + end };
  }

  /** A renewal that is cut short is simply made again, so it is noted only once it is done. */
  renew(id: string): Promise<true> {
    return this.effects.once(id, null, true, () =>
      this.changes.run(() => this.clearSandbox("state", "home", "temp")).then(() => true as const),
    );
  }

  /** After `hibernated` or `none`, this bench takes no more work. */
  leave(state: Exclude<SandboxState, "open">): Promise<void> {
    return this.changes.run(async () => {
      if (state === "kept" || (state === "idle" && (await this.sandbox?.isBusy()))) return;
      if (state === "idle") return this.stop();
      this.isClosed = true;
      this.jobs.abandon(state === "none");
      await this.stop();
      await this.locker.release(this.shop.kinds, state);
      if (state === "none") await this.locker.clear("temp", "copy.json", "copy.index", "copy");
    });
  }

  /** For a person who pulls, after a clone that was stopped short. */
  async saveHosted(): Promise<void> {
    await this.hosted?.save();
  }

  private async clearSandbox(...folders: string[]): Promise<void> {
    this.jobs.abandon(true);
    await this.stop();
    await this.locker.release(this.shop.kinds, "none");
    await this.locker.clear(...folders);
  }

  private toolsIn(sandbox: Sandbox): FileTools {
    return new FileTools(sandbox, new SeenVersions(this.locker.folder("seen")), this.redactor);
  }

  /** A hidden file that shows again cannot wait. A read-only one can, until no job would be lost for it. */
  private async isSpent(sandbox: Sandbox): Promise<boolean> {
    const { folders, masks, spec } = sandbox.plan;
    if (sandbox.enclosure.control.isClosed) return true;
    if (spec.kind === "host") return false;
    const { hidden, readOnly } = this.guarded;
    if (isExposed(folders.workspace, hidden, masks)) return true;
    return isExposed(folders.workspace, readOnly, masks) && !(await sandbox.isBusy());
  }

  /** Of this machine's, and of the one that the goal came from. */
  private get guarded(): Guarded {
    const { hidden, readOnly } = this.shop.guarded;
    const { workspace } = this.order;
    return { hidden: [...workspace.hidden, ...hidden], readOnly: [...(workspace.readOnly ?? []), ...readOnly] };
  }

  private hurryOf(id: string): AbortController {
    const hurry = this.hurries.get(id) ?? new AbortController();
    this.hurries.set(id, hurry);
    return hurry;
  }

  private async start(): Promise<Sandbox> {
    const { kind, plan } = await this.prepare();
    this.locker.kind = kind.name;
    this.shop.guard.watch(kind);
    this.locker.furnish(plan.folders);
    return Sandbox.start(kind, plan, this.shop.surveys);
  }

  private async prepare(): Promise<Choice & { plan: Plan }> {
    const { runner, kinds, workspaces } = this.shop;
    const { locker } = this;
    const { workspace, env, spec } = this.order;
    const choice = await kinds.choose({ ...spec, kind: locker.kind ?? spec.kind });
    await this.hosted?.furnish();
    const folder = (this.own ?? this.hosted)?.folder ?? workspaces.inPlace(locker.id.key, workspace);
    makeWorkspace(folder);
    const { guarded } = this;
    const hasWalls = choice.kind.name !== "host";
    const plan = {
      ...locker.id,
      runner,
      spec: { ...spec, kind: choice.kind.name },
      folders: locker.foldersAround(folder),
      env,
      hidden: guarded.hidden,
      masks: hasWalls ? planMasks(folder, guarded, join(locker.path, "masks"), this.shop.env) : [],
    };
    return { ...choice, plan };
  }

  private async stop(): Promise<void> {
    const { sandbox } = this;
    this.sandbox = null;
    await sandbox?.stop();
    await this.recorder.drained();
  }
}

function makeWorkspace(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch (cause) {
    throw new RoslinError("setup", `The workspace cannot be made: ${messageOf(cause)}. Choose another.`, { cause });
  }
}
