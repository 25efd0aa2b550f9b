import { mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import {
  Attachment,
  asTexts,
  awaitHearing,
  type Client,
  distill,
  exportSwarm,
  isAtRest,
  messageOf,
  pullFiles,
  type Reply,
  RoslinError,
  Run,
  readLimits,
  readRecording,
  replaceFile,
  reply,
  spawn,
  type Target,
  tell,
  type Waker,
} from "@roslin/client";
import { writeReport } from "@roslin/dashboard";
import type { Session } from "./session.ts";
import type { Shifts } from "./shift.ts";
import type { Ending, ReplyOptions, ResumeOptions, SaveOptions, Swarm, SwarmEvent, Terminal } from "./types.ts";

export class SwarmHandle<Data> implements Swarm<Data> {
  private eventsSeen = 0;

  constructor(
    private readonly session: Session,
    private readonly shifts: Shifts,
    private readonly target: Target,
  ) {}

  get name(): string {
    return this.target.swarm;
  }

  clone(name: string): Swarm {
    return new SwarmHandle(this.session, this.shifts, { swarm: this.name, clone: name });
  }

  status() {
    return this.session.use((client) => client.status(this.target));
  }

  [Symbol.asyncIterator]() {
    return this.events();
  }

  async *events(): AsyncGenerator<SwarmEvent, void> {
    const { client, release } = await this.session.hold();
    const over = new AbortController();
    const seenBefore = this.eventsSeen;
    try {
      const { swarm, key, clone } = await client.call("find", this.target);
      const log = client.log(swarm, clone);
      let count = 0;
      // The loop's body may begin another shift, as a message to a swarm that has ended does.
      do {
        const resting = new AbortController();
        const shift = clone === null ? this.shifts.current : null;
        const ended = shift ?? client.stateWhen(key, (state) => isAtRest(state, clone), over.signal);
        ended.finally(() => resting.abort()).catch(() => {});
        for await (const line of log.read(AbortSignal.any([resting.signal, over.signal]))) {
          if (++count <= seenBefore) continue;
          this.eventsSeen = count;
          const handled = this.shifts.attend();
          try {
            yield line as SwarmEvent;
          } finally {
            handled();
          }
        }
        await ended;
      } while (clone === null && this.shifts.current);
    } finally {
      over.abort();
      release();
    }
  }

  async *log(): AsyncGenerator<SwarmEvent, void> {
    const { client, release } = await this.session.hold();
    try {
      const { swarm, clone } = await client.call("find", this.target);
      for await (const line of client.log(swarm, clone).read()) if (line.type !== "words") yield line as SwarmEvent;
    } finally {
      release();
    }
  }

  wait(): Promise<Ending<Data>> {
    const follow = (client: Client) => Run.follow(client, this.target);
    return this.shifts.ending(follow, this.target.clone === undefined) as Promise<Ending<Data>>;
  }

  tell(text: string, { now, wait }: { now?: boolean; wait?: boolean } = {}) {
    return this.give(async (client, wake) => {
      const told = await tell(client, this.target, text, now, wake);
      return wait ? { ...told, unheard: await awaitHearing(client, told.swarm, told.clones) } : told;
    });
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

  spawn(name: string, { goal, check, role, model }: Parameters<Swarm["spawn"]>[1]) {
    return this.give((client, wake) => spawn(client, this.name, { name, goal, check, role, model }, wake));
  }

  attach(): Terminal {
    const { session, target } = this;
    return {
      press: (keys) => session.use(async (client) => (await Attachment.open(client, target)).press(keys)),
      recording: () => session.use(async (client) => (await readRecording(client, target)).stretches),
      async *output(signal) {
        const { client, release } = await session.hold();
        const over = new AbortController();
        try {
          const attachment = await Attachment.open(client, target);
          for await (const { text } of attachment.frames(AbortSignal.any([over.signal, ...(signal ? [signal] : [])])))
            yield text;
        } finally {
          over.abort();
          release();
        }
      },
    };
  }

  pause() {
    return this.session.use(async (client) => {
      const { swarm } = await client.pause(this.target, "a person paused it");
      return client.status({ swarm });
    });
  }

  async resume({ limits, ...options }: ResumeOptions = {}): Promise<this> {
    const { shifts } = this;
    if (options.detach && shifts.functions.isUsed) throw cannotDetach();
    const changes = { ...options, limits: readLimits(asTexts(limits)) };
    if (shifts.current && !options.detach && (await this.resumeWithinShift(changes))) return this;
    await shifts.begin(async (client, caller) => {
      shifts.functions.requireAllOf(await client.state((await client.call("find", this.target)).key));
      return Run.resume(client, this.target, { ...changes, caller });
    }, options.detach);
    return this;
  }

  stop() {
    return this.session.use((client) => client.stop(this.target));
  }

  async remove({ force = false } = {}) {
    if (this.target.clone !== undefined)
      throw new RoslinError("bad_input", "Only a whole swarm can be removed. `stop` ends a clone.");
    return this.session.use((client) => client.remove(this.name, force));
  }

  async save({ out, ...options }: SaveOptions = {}) {
    const saved = await this.session.use((client) => exportSwarm(client, this.target, options, this.session.warn));
    this.write(out, () => `${JSON.stringify(saved)}\n`);
    return saved;
  }

  async distill({ out }: { out?: string } = {}) {
    const folder = out === undefined ? this.session.context.cwd : dirname(this.path(out) ?? "");
    const text = await this.session.use((client) => distill(client, this.name, folder, this.session.warn));
    this.write(out, () => text);
    return text;
  }

  pull({ to }: { to?: string } = {}) {
    return this.session.use((client) => pullFiles(client, this.target, this.path(to), this.session.warn));
  }

  report({ out }: { out?: string } = {}) {
    return this.session.use((client) => writeReport(client, this.name, this.path(out)));
  }

  /** While the swarm runs on, a clone of it can be resumed with the pair and the functions that it has. */
  private resumeWithinShift(changes: Parameters<typeof Run.resume>[2]): Promise<boolean> {
    return this.session.use(async (client) => {
      const { pause, unfinished } = await client.state((await client.call("find", this.target)).key);
      if (pause || unfinished === 0) return false;
      const run = await Run.resume(client, this.target, changes);
      const hasPausedSince = run.holds;
      await run.release();
      return !hasPausedSince;
    });
  }

  private reply(given: Reply, { question }: ReplyOptions = {}) {
    return this.give((client, wake) => reply(client, this.target, given, question, wake));
  }

  private give<T>(give: (client: Client, wake: Waker | undefined) => Promise<T>): Promise<T> {
    const whole = new SwarmHandle(this.session, this.shifts, { swarm: this.name });
    return this.session.use((client) =>
      give(
        client,
        this.shifts.waker(client, () => whole.resume()),
      ),
    );
  }

  private path(typed: string | undefined): string | undefined {
    return typed === undefined ? undefined : resolve(this.session.context.cwd, typed);
  }

  private write(typed: string | undefined, content: () => string): void {
    const path = this.path(typed);
    if (path === undefined) return;
    try {
      mkdirSync(dirname(path), { recursive: true });
      replaceFile(path, content());
    } catch (error) {
      throw new RoslinError("bad_input", `Cannot write ${path}: ${messageOf(error)}. Name another file.`, {
        cause: error,
      });
    }
  }
}

export function cannotDetach(): RoslinError {
  return new RoslinError(
    "bad_input",
    "Its tools or its schema's refinements are this process's functions, so it cannot be detached. Use tool modules, and a check.",
  );
}
