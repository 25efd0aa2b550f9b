import { randomUUID } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { messageOf, RoslinError } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import type { LogLine, Receipt, Reply, Target } from "@roslin/protocol";
import { isAtRest, type SwarmState } from "@roslin/state";
import type { PullOptions, UndoOptions } from "./api/files.ts";
import type { BisectOptions, ForkOptions } from "./api/history.ts";
import type { ResumeOptions } from "./api/options.ts";
import type { Ending, ReplyOptions, ResultsOptions, SaveOptions, Swarm, SwarmEvent, Terminal } from "./api/swarm.ts";
import { Images } from "./atif/images.ts";
import { exportTrajectory } from "./atif/trajectory.ts";
import { toDelivery, waitForDelivery } from "./delivery.ts";
import { distill } from "./distill/distill.ts";
import { exportSwarm } from "./export/export.ts";
import { pullFiles } from "./files/pull.ts";
import { undo } from "./files/undo.ts";
import { bisect } from "./history/bisect.ts";
import { forkSwarm } from "./history/fork.ts";
import { pauseSwarm, removeSwarm, stopSwarm } from "./lifecycle.ts";
import { RunOwner } from "./run/owner.ts";
import { followSwarm, resumeSwarm, wakeSwarm } from "./run/resume.ts";
import type { Run } from "./run/run.ts";
import type { SharedSession } from "./shared-session.ts";
import { withScratch } from "./storage/scratch.ts";
import { Attachment } from "./views/attachment.ts";
import { openLog } from "./views/log.ts";
import { Observation } from "./views/observation.ts";
import { patchOf } from "./views/patch.ts";
import { openRecording } from "./views/recording.ts";
import { formatOf, formatResults, readResults, withByteOrderMark } from "./views/results.ts";

/** What the handles of one swarm share. */
export interface SwarmContext {
  shared: SharedSession;
  owner: RunOwner;
  writeReport(swarm: string, file: string | undefined): Promise<string>;
}

/**
 * All that a user can do to a swarm, or to one clone of it. `Swarm` is the published part. The rest is for the CLI and
 * the dashboard, which keep their session open for as long as they use what those methods return.
 */
export class SwarmHandle<Data = unknown> implements Swarm<Data> {
  private readonly shared: SharedSession;
  private eventsSeen = 0;

  constructor(
    private readonly context: SwarmContext,
    private readonly target: Target,
  ) {
    this.shared = context.shared;
  }

  get name(): string {
    return this.target.swarm;
  }

  clone(name: string | null | undefined): SwarmHandle {
    return new SwarmHandle(this.context, { swarm: this.name, clone: name ?? undefined });
  }

  /** The full names that the typed ones stand for, and the swarm's key. */
  find() {
    return this.shared.use((session) => session.call("find", this.target));
  }

  status() {
    return this.shared.use((session) => session.status(this.target));
  }

  [Symbol.asyncIterator]() {
    return this.events();
  }

  events(): AsyncGenerator<SwarmEvent, void> {
    return this.shared.stream((session, signal) => this.readEvents(session, signal));
  }

  log(): AsyncGenerator<SwarmEvent, void> {
    const { target } = this;
    return this.shared.stream(async function* (session) {
      yield* (await openLog(session, target)).read() as AsyncIterable<SwarmEvent>;
    });
  }

  async wait(): Promise<Ending<Data>> {
    const { owner } = this.context;
    const own = this.target.clone === undefined ? await owner.takeEnding() : null;
    return (own ?? (await owner.finish(await this.followRun()))) as Ending<Data>;
  }

  async tell(text: string, { now = false, wait }: { now?: boolean; wait?: boolean } = {}) {
    const told = await this.deliver(({ call }) => call("tell", { id: randomUUID(), ...this.target, text, now }));
    const unheard = wait && (await this.shared.use((session) => waitForDelivery(session, told.swarm, told.clones)));
    return { ...told, ...(unheard && { unheard }) };
  }

  async approve({ next = 1, always, ...options }: ReplyOptions & { next?: number; always?: boolean } = {}) {
    if (!(Number.isSafeInteger(next) && next >= 1))
      throw new RoslinError("bad_input", "--next takes a whole number above 0.");
    return this.reply({ type: "approved", covers: always ? "all" : next }, options);
  }

  deny(feedback = "", options?: ReplyOptions) {
    return this.reply({ type: "denied", feedback }, options);
  }

  answer(text: string, options?: ReplyOptions) {
    return this.reply({ type: "answered", from: null, text }, options);
  }

  reply(reply: Reply, { question }: ReplyOptions = {}) {
    return this.deliver(({ call }) => call("reply", { id: randomUUID(), ...this.target, reply, question }));
  }

  spawn(name: string, { goal, check, role, model }: Parameters<Swarm["spawn"]>[1]) {
    const clone = { name, goal, check, role, model };
    return this.deliver(({ call }) => call("addClone", { id: randomUUID(), swarm: this.name, clone }));
  }

  attach(): Terminal {
    const { shared, target } = this;
    return {
      press: (keys) => shared.use(async (session) => (await Attachment.open(session, target)).press(keys)),
      recording: async () => (await this.openRecording()).segments,
      output: (signal) =>
        shared.stream(async function* (session, over) {
          const attachment = await Attachment.open(session, target);
          for await (const { text } of attachment.frames(signal ? AbortSignal.any([over, signal]) : over)) yield text;
        }),
    };
  }

  pause(reason = "a person paused it") {
    return this.shared.use(async (session) => {
      const { swarm } = await pauseSwarm(session, this.target, reason);
      return session.status({ swarm });
    });
  }

  async resume(options: ResumeOptions = {}): Promise<this> {
    const { owner } = this.context;
    if (owner.current && !options.detach && (await this.resumeWithinRun(options))) return this;
    await owner.begin(async (caller) => {
      owner.functions.requireAllOf((await this.shared.use((session) => session.find(this.target))).state);
      return resumeSwarm(this.shared, this.target, options, caller);
    }, options.detach);
    return this;
  }

  /** Like `resume`, for a caller that finishes or detaches the run itself. */
  resumeRun(options?: ResumeOptions): Promise<Run> {
    return resumeSwarm(this.shared, this.target, options);
  }

  async resumeInBackground(): Promise<void> {
    await (await this.resumeRun({ detach: true })).detach();
  }

  followRun(): Promise<Run> {
    return followSwarm(this.shared, this.target);
  }

  stop() {
    return this.shared.use((session) => stopSwarm(session, this.target));
  }

  async remove({ force = false } = {}) {
    if (this.target.clone !== undefined)
      throw new RoslinError("bad_input", "Only a whole swarm can be removed. `stop` ends a clone.");
    return this.shared.use((session) => removeSwarm(session, this.name, force));
  }

  async results({ out, format = formatOf(out) }: ResultsOptions = {}) {
    const results = await this.shared.use((session) => readResults(session, this.target));
    const text = out === undefined ? "" : formatResults(results, format);
    if (out !== undefined) await this.write(this.path(out), format === "csv" ? withByteOrderMark(text) : text);
    return results;
  }

  async save({ out, ...options }: SaveOptions = {}) {
    const saved = await this.shared.use((session) => exportSwarm(session, this.target, options, this.shared.warn));
    if (out !== undefined) await this.write(this.path(out), `${JSON.stringify(saved)}\n`);
    return saved;
  }

  async trajectory({ out }: { out?: string } = {}) {
    const file = out === undefined ? out : this.path(out);
    const images = new Images(file);
    const trajectory = await this.shared.use((session) => exportTrajectory(session, this.target, images.locate));
    for (const [path, bytes] of images.files) await this.write(path, bytes);
    if (file !== undefined) await this.write(file, `${JSON.stringify(trajectory, null, 2)}\n`);
    return trajectory;
  }

  async distill({ out }: { out?: string } = {}) {
    const folder = out === undefined ? this.path(".") : dirname(this.path(out));
    const text = await this.shared.use((session) => distill(session, this.name, folder, this.shared.warn));
    if (out !== undefined) await this.write(this.path(out), text);
    return text;
  }

  pull({ to, ...options }: PullOptions = {}) {
    const folder = to === undefined ? to : this.path(to);
    return this.shared.use((session) => pullFiles(session, this.target, { ...options, to: folder }));
  }

  async diff(options?: { at?: number }) {
    const { bytes, ...diff } = await this.rawDiff(options);
    return { ...diff, patch: bytes.toString() };
  }

  /** Like `diff`, with the patch as bytes. */
  rawDiff({ at }: { at?: number } = {}) {
    return this.shared.use((session) => patchOf(session, this.target, at));
  }

  bisect(options: BisectOptions) {
    return this.shared.use((session) => bisect(session, this.target, options));
  }

  async fork(options: ForkOptions): Promise<SwarmHandle> {
    const { shared, target, context } = this;
    const owner = new RunOwner(shared, context.owner.functions);
    const swarm = await owner.begin((caller) => forkSwarm(shared, target, options, caller), options.detach);
    return new SwarmHandle({ ...context, owner }, { swarm });
  }

  /** Like `fork`, for a caller that finishes or detaches the run itself. */
  forkRun(options: ForkOptions): Promise<Run> {
    return forkSwarm(this.shared, this.target, options);
  }

  async undo(options: UndoOptions = {}) {
    if (this.target.clone !== undefined)
      throw new RoslinError(
        "bad_input",
        "Only a whole swarm can be undone. `roslin diff SWARM/CLONE | git apply -R` takes out one clone's changes.",
      );
    return this.shared.use((session) => undo(session, this.name, options));
  }

  async compact({ clear = false }: { clear?: boolean } = {}): Promise<void> {
    await this.shared.use(({ call }) => call("compact", { id: randomUUID(), swarm: this.name, clear }));
  }

  report({ out }: { out?: string } = {}) {
    return this.shared.use(() => this.context.writeReport(this.name, out === undefined ? out : this.path(out)));
  }

  observe(onLine?: (line: LogLine) => void): Promise<Observation> {
    return this.shared.use((session) => Observation.open(session, this.name, onLine));
  }

  openLog() {
    return this.shared.use((session) => openLog(session, this.target));
  }

  openRecording(sinceMs?: number) {
    return this.shared.use((session) => openRecording(session, this.target, sinceMs));
  }

  openTerminal(job?: number): Promise<Attachment> {
    return this.shared.use((session) => Attachment.open(session, this.target, job));
  }

  private async *readEvents(session: Session, signal: AbortSignal): AsyncGenerator<SwarmEvent, void> {
    const { owner } = this.context;
    const seenBefore = this.eventsSeen;
    const { swarm, key, clone } = await this.find();
    const log = session.bus.log(swarm, clone);
    const currentRun = () => (clone === null ? owner.current : null);
    let count = 0;
    // The loop's body may begin another run, as a message to a swarm that has ended does.
    do {
      const resting = new AbortController();
      const ended = currentRun() ?? session.stateWhen(key, (state) => isAtRest(state, clone), signal);
      ended.finally(() => resting.abort()).catch(() => {});
      for await (const line of log.read(AbortSignal.any([resting.signal, signal]))) {
        if (++count <= seenBefore) continue;
        this.eventsSeen = count;
        const handled = owner.holdOpen();
        try {
          yield line as SwarmEvent;
        } finally {
          handled();
        }
      }
      await ended;
    } while (currentRun());
  }

  /** While the swarm is running, a clone of it is resumed on the swarm host and with the functions that it has. */
  private async resumeWithinRun(options: ResumeOptions): Promise<boolean> {
    const { state } = await this.shared.use((session) => session.find(this.target));
    if (state.pause || state.unfinished === 0) return false;
    const run = await this.resumeRun(options);
    const hasPausedSince = run.isHosted;
    await run.release();
    return !hasPausedSince;
  }

  /** Gives the swarm new work, and wakes it if nothing runs it. */
  private deliver<T extends Receipt>(send: (session: Session) => Promise<T>) {
    return this.shared.use(async (session) => {
      const receipt = await send(session);
      return toDelivery(receipt, this.wake(session, receipt));
    });
  }

  /** A swarm that this process has run goes on here. Any other goes on in the background. */
  private async wake(session: Session, { swarm, needsHost, resume: isPaused }: Receipt): Promise<boolean> {
    const { owner } = this.context;
    if (!owner.isOwner) return needsHost && session.isLocal && wakeSwarm(session, swarm).then(() => true);
    if ((owner.current && !isPaused) || !isAsleep((await session.find({ swarm })).state)) return false;
    await this.clone(null).resume();
    return true;
  }

  private async write(path: string, content: string | Uint8Array): Promise<void> {
    await withScratch(this.shared.context.home, `${path}.`, (draft) => {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(draft, content, { mode: 0o600, flush: true });
      renameSync(draft, path);
    }).catch((error) => {
      throw new RoslinError("bad_input", `Cannot write ${path}: ${messageOf(error)}. Name another file.`, {
        cause: error,
      });
    });
  }

  private path(typed: string): string {
    return resolve(this.shared.context.cwd, typed);
  }
}

/** It has work, and only lacks a swarm host. A pause that a user or a limit made is not lifted by a message. */
function isAsleep({ pause }: SwarmState): boolean {
  return pause !== null && pause.limit === undefined && (pause.cause === "idle" || pause.cause === "lost");
}
