import { plural, RAISE_FILE_LIMIT, RoslinError, sleep } from "@roslin/base";
import {
  type CleanupCalls,
  type CloneRef,
  cloneId,
  type Handlers,
  isName,
  type RunnerCalls,
  type SandboxConfig,
  sandboxPermissions,
  type ViewerCalls,
  whyRefused,
} from "@roslin/protocol";
import { clonesThatFit } from "@roslin/system";
import type { RunnerContext } from "./context.ts";
import { type LeftState, SandboxController } from "./controller.ts";
import { discardSwarm } from "./directory.ts";
import { pathsIn } from "./guidance/places.ts";
import type { SandboxId } from "./kinds/kind.ts";
import { orPending } from "./pending.ts";
import { toUnsaved } from "./workspaces/workspaces.ts";

/** How often a viewer polls for a clone that has no sandbox here yet. */
const VIEW_RETRY_MS = 200;

type Request = CloneRef & { sandbox: SandboxConfig; id?: string };

/** What a runner remembers of a clone. It outlives the controller, so that old incarnations stay fenced. */
interface Slot {
  controller: SandboxController | null;
  /** The epoch of the newest incarnation that the runner has heard of. */
  epoch: number;
  /** The supervisor has said that this incarnation has ended. */
  hasEnded: boolean;
  /** Requests wait for this, so that a sandbox is never started while the previous one is being released. */
  leaving: Promise<unknown>;
}

/** Serves the sandboxes of one machine: fences each request, and routes it to its clone's controller. */
export class Runner {
  private readonly slots = new Map<string, Slot>();
  /** The clones that may hold descriptors here: each from its first request until its sandbox has stopped. */
  private readonly admitted = new Set<Slot>();
  private readonly capacity = clonesThatFit();
  private isStopping = false;

  constructor(private readonly context: RunnerContext) {}

  readonly calls: Handlers<RunnerCalls & ViewerCalls & CleanupCalls> = {
    run: this.route((controller, request) =>
      controller.withGuides(request, [".", ...pathsIn(request.command)], controller.run(request)),
    ),
    job: this.route((controller, request) => controller.job(request)),
    interrupt: this.route(({ commands }, { id, kill }) => commands.interrupt(id, kill)),
    jobs: this.route(({ commands }) => commands.jobs.unreported()),
    view: (request) =>
      this.liveViewOf(request)?.view(request.job, request.after) ?? sleep(VIEW_RETRY_MS).then(() => null),
    press: (request) => this.liveViewOf(request)?.press(request.job, request.id, request.keys) ?? false,

    startBridge: this.route((controller, { sandbox }) => controller.startBridge(sandbox.agent ?? "")),
    writeBridge: this.route(
      ({ bridge }, { number, bytes }) => bridge?.write(number, bytes) ?? null,
      ({ number }) => [number],
    ),
    readBridge: this.route(
      ({ bridge }, { number }) => bridge?.read(number) ?? null,
      ({ number }) => [number],
    ),

    file: this.route((controller, request) =>
      controller.withGuides(request, [request.file.path], controller.files.run(request.id, request.file)),
    ),
    guide: this.route((controller, request) => controller.guide(request)),
    attach: this.route(({ files }, { name, text, encoding }) => files.attach(name, text, encoding)),
    readList: this.route(
      ({ files }, { path, isGlob }) => files.readList(path, isGlob),
      ({ path }) => [path],
    ),
    excerpt: this.route(({ files }, { file, offset, bytes }) => files.excerpt(file, offset, bytes)),

    effects: this.route(({ effects }, { after }) => effects.after(after)),
    markLost: this.route(({ effects }, { intents }) => effects.markLost(intents)),
    logEffect: this.route((controller, request) => controller.logEffect(request)),

    openCopy: this.route(
      async (controller, request) => ({ copy: await controller.openCopy(request) }),
      ({ copy, snapshot }) => [copy, snapshot],
    ),
    checkpoint: this.route((controller) => controller.checkpoint().catch(toUnsaved)),
    merge: this.route(
      async (controller, { own, others, isSpeculative }) => {
        const { copy, files } = controller;
        const saved = own === null ? await controller.checkpoint().catch(toUnsaved) : { snapshot: own };
        return "unsaved" in saved
          ? saved
          : copy.merge(saved.snapshot, others, isSpeculative ? null : () => files.sharedFolder());
      },
      ({ own, others, isSpeculative }) => [own, ...others, isSpeculative],
    ),
    compare: this.route(
      ({ copy }, request) => copy.compare(request),
      ({ merged }) => [merged],
    ),
    collect: this.route(({ copy }, { own, span }) => copy.collect(own, span)),
    describeWork: this.route(
      ({ copy }, request) => copy.describeWork(request),
      ({ own, maxChars }) => [own, maxChars],
    ),
    addOutputs: this.route(({ copy }, { snapshot }) => copy.addOutputs(snapshot).then(() => null)),
    unresolved: this.route(({ copy }, { conflict, untouched }) =>
      copy.unresolved(conflict, untouched).catch(toUnsaved),
    ),
    exportChanges: this.route(async ({ copy, files }, { id, snapshot }) => ({
      path: await copy.exportChanges(id, snapshot, await files.sharedFolder()),
    })),

    describe: this.route((controller, { sandbox }) => controller.describe(sandbox)),
    renew: this.route((controller, { id }) => controller.renew(id).then(() => ({ state: "renewed" as const }))),
    leave: orPending(
      ({ key, clone, epoch, state }) => [key, clone, epoch, state],
      (request) => this.leave(request).then(() => ({ state: "left" as const })),
    ),
    discard: ({ key }) => this.discard(key).then(() => null),
  };

  async stop(): Promise<void> {
    this.isStopping = true;
    await Promise.all(
      [...this.slots.values()].map((slot) =>
        slot.controller ? this.release(slot, slot.controller, "hibernated") : slot.leaving,
      ),
    );
    await this.context.watchdog.stop();
  }

  /** Makes the handler of a clone's call. A request repeats another if its incarnation and `identify` are the same. */
  private route<R extends Request, T>(
    work: (controller: SandboxController, request: R) => T | Promise<T>,
    identify: (request: R) => unknown[] = ({ id }) => [id],
  ) {
    return orPending(
      (request: R) => [request.key, request.clone, request.epoch, ...identify(request)],
      async (request) => {
        const { runner, policy } = this.context;
        const refusal = whyRefused(runner, sandboxPermissions(request.sandbox.spec), policy);
        if (refusal) throw new RoslinError("setup", refusal);
        const slot = this.slotOf(request);
        if (request.epoch > slot.epoch && slot.controller?.bridge) await slot.controller.stopBridge();
        await slot.leaving;
        this.throwIfStopping();
        if (request.epoch < slot.epoch + Number(slot.hasEnded))
          throw new RoslinError("fenced", `That incarnation of ${request.clone} has ended.`);
        [slot.epoch, slot.hasEnded] = [request.epoch, false];
        this.admit(slot);
        slot.controller ??= new SandboxController(this.context, request, request.sandbox);
        slot.controller.update(request.sandbox);
        const result = await work(slot.controller, request);
        // Stopping may have cut the work short. The next incarnation gets that result from the next runner.
        this.throwIfStopping();
        return result;
      },
    );
  }

  /** A refused request is repeated by its worker, so the clone waits. It would otherwise fail at some arbitrary point. */
  private admit(slot: Slot): void {
    if (!this.admitted.has(slot) && this.admitted.size >= this.capacity) {
      const why = `Its limit on open files is enough for the sandboxes of only ${plural(this.capacity, "clone")}.`;
      throw new RoslinError("unavailable", `${why} ${RAISE_FILE_LIMIT}`);
    }
    this.admitted.add(slot);
  }

  private async leave(request: Request & { state: LeftState }): Promise<void> {
    const slot = this.slotOf(request);
    // A newer incarnation is working here, so the request is superseded.
    if (slot.epoch > request.epoch) return;
    [slot.epoch, slot.hasEnded] = [request.epoch, true];
    const controller = slot.controller ?? new SandboxController(this.context, request, request.sandbox);
    await this.release(slot, controller, request.state);
    // A clone that was stopped early has made no last checkpoint, and the user may still pull its work.
    await controller.hosted?.save().catch((err) => this.context.log.error({ err }, "a workspace was not saved"));
  }

  /** A failure is only logged, because the swarm must not wait for a broken engine. */
  private release(slot: Slot, controller: SandboxController, state: LeftState): Promise<unknown> {
    if (state === "hibernated" || state === "none") slot.controller = null;
    slot.leaving = slot.leaving
      .then(() => controller.leave(state))
      .catch((err) => this.context.log.error({ err }, "a sandbox could not be released"))
      .then((hasStopped) => hasStopped === false || this.admitted.delete(slot));
    return slot.leaving;
  }

  private async discard(key: string): Promise<void> {
    const { home, kinds, workspaces } = this.context;
    if (!isName(key)) throw new RoslinError("bad_input", "That is not the key of a swarm.");
    for (const id of this.slots.keys()) if (id.startsWith(`${key}/`)) this.slots.delete(id);
    this.context.siblings.delete(key);
    await discardSwarm(home, kinds, key, true);
    await workspaces.discard(key);
  }

  private slotOf({ key, clone }: SandboxId): Slot {
    const id = cloneId({ key, clone });
    const slot = this.slots.get(id) ?? { controller: null, epoch: 0, hasEnded: false, leaving: Promise.resolve() };
    this.slots.set(id, slot);
    return slot;
  }

  private liveViewOf({ key, clone }: SandboxId) {
    return this.slots.get(cloneId({ key, clone }))?.controller?.commands.liveView;
  }

  private throwIfStopping(): void {
    if (this.isStopping) throw new RoslinError("unavailable", `The runner ${this.context.runner} is stopping.`);
  }
}
