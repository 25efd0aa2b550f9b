import { RoslinError, settlesWithin, sleep } from "@roslin/base";
import type { Bus } from "@roslin/bus";
import {
  type CleanupCalls,
  type CloneRef,
  type Handlers,
  isName,
  type NodePolicy,
  type Pending,
  type RunnerCalls,
  type SandboxConfig,
  sandboxPermissions,
  type ViewerCalls,
  whyRefused,
} from "@roslin/protocol";
import type { Logger } from "@roslin/system";
import { Bench, type Workshop } from "./bench.ts";
import { ifUnsaveable } from "./copies/workspaces.ts";
import { discardLockers } from "./locker.ts";

/** Well within the time that a caller waits for an answer. */
const ANSWER_WITHIN_MS = 4000;
/** How often a viewer asks after a clone that has no sandbox here yet. */
const NO_BENCH_MS = 200;

type Request = CloneRef & { sandbox: SandboxConfig; id?: string };

interface Seat {
  bench: Bench | null;
  /** The latest life that is known of, and whether the supervisor has declared it over. */
  epoch: number;
  isOver: boolean;
  /** A new bench waits for the old one to have put its sandbox away. */
  leaving: Promise<unknown>;
}

/** Holds the sandboxes of one machine. */
export class Runner {
  private readonly seats = new Map<string, Seat>();
  /** Kept until it has been answered, so that a repeat joins it and even a slow failure reaches its caller. */
  private readonly underWay = new Map<string, Promise<unknown>>();
  private isStopping = false;

  constructor(
    private readonly bus: Bus,
    private readonly shop: Workshop,
    private readonly terms: NodePolicy,
    private readonly log: Logger,
  ) {}

  readonly calls: Handlers<RunnerCalls & ViewerCalls & CleanupCalls> = {
    openCopy: (request) =>
      this.at(`arrive ${request.copy} ${request.snapshot}`, request, async (bench) => ({
        copy: await bench.arrive(request),
      })),
    checkpoint: (request) =>
      this.at("checkpoint", request, (bench) => bench.checkpoint().then((snapshot) => ({ snapshot }), ifUnsaveable)),
    merge: (request) =>
      this.at("merge", request, (bench) =>
        bench.copy.merge(request.others, () => bench.sharedFolder()).catch(ifUnsaveable),
      ),
    unresolved: (request) =>
      this.at("unresolved", request, (bench) =>
        bench.copy.unresolved(request.conflict, request.untouched).catch(ifUnsaveable),
      ),
    exportChanges: (request) =>
      this.at("exportChanges", request, async (bench) => ({
        path: await bench.copy.exhibit(request.id, request.snapshot, await bench.sharedFolder()),
      })),
    discard: async ({ key }) => {
      if (!isName(key)) throw new RoslinError("bad_input", "That is not the key of a swarm.");
      for (const id of this.seats.keys()) if (id.startsWith(`${key}/`)) this.seats.delete(id);
      await discardLockers(this.shop.home, this.shop.kinds, key, true);
      await this.shop.workspaces.discard(key);
      return null;
    },
    markLost: (request) => this.at("markLost", request, async (bench) => bench.forfeit(request.intents)),
    logEffect: (request) => this.at("logEffect", request, (bench) => bench.intend(request)),
    effects: (request) => this.at("effects", request, async (bench) => bench.effects.after(request.after)),
    describe: (request) => this.at("describe", request, (bench) => bench.describe()),
    guide: (request) => this.at("guide", request, async (bench) => ({ text: await bench.guide() })),
    run: (request) => this.at("run", request, (bench) => bench.run(request)),
    job: (request) => this.at("job", request, (bench) => bench.job(request)),
    interrupt: (request) =>
      this.at("interrupt", request, async (bench) => {
        bench.hurry(request.id, request.kill);
        return null;
      }),
    view: ({ key, clone, job, after }) =>
      this.seats.get(`${key}/${clone}`)?.bench?.viewing.view(job, after) ?? sleep(NO_BENCH_MS).then(() => null),
    press: ({ key, clone, job, id, keys }) =>
      this.seats.get(`${key}/${clone}`)?.bench?.viewing.press(job, id, keys) ?? false,
    jobs: (request) => this.at("jobs", request, (bench) => bench.jobs.unreported()),
    file: (request) => this.at("file", request, (bench) => bench.file(request.id, request.file)),
    attach: (request) =>
      this.at("attach", request, async (bench) => ({ path: await bench.attach(request.name, request.text) })),
    excerpt: (request) =>
      this.at("excerpt", request, async (bench) => bench.excerpt(request.file, request.offset, request.bytes)),
    renew: (request) =>
      this.at("renew", request, (bench) => bench.renew(request.id).then(() => ({ state: "renewed" as const }))),
    leave: (request) =>
      this.promptly(`leave ${request.state}`, request, async () => {
        const seat = this.seatOf(request);
        // Otherwise a later life is at work here, and the request has been overtaken.
        if (seat.epoch <= request.epoch) {
          [seat.epoch, seat.isOver] = [request.epoch, true];
          const bench = seat.bench ?? this.benchFor(request);
          await this.vacate(seat, bench, request.state);
          await bench.saveHosted().catch((error) => this.log.error({ err: error }, "a workspace was not saved"));
        }
        return { state: "left" as const };
      }),
  };

  async stop(): Promise<void> {
    this.isStopping = true;
    await Promise.all(
      [...this.seats.values()].map((seat) => (seat.bench ? this.vacate(seat, seat.bench, "hibernated") : seat.leaving)),
    );
    await this.shop.guard.dismiss();
  }

  private at<T>(what: string, request: Request, work: (bench: Bench) => Promise<T>): Promise<T | Pending> {
    return this.promptly(what, request, async () => {
      const refusal = whyRefused(this.shop.runner, sandboxPermissions(request.sandbox.spec), this.terms);
      if (refusal) throw new RoslinError("setup", refusal);
      const seat = this.seatOf(request);
      await seat.leaving;
      if (this.isStopping) throw new RoslinError("unavailable", `The runner ${this.shop.runner} is stopping.`);
      if (request.epoch < seat.epoch + Number(seat.isOver))
        throw new RoslinError("fenced", `That life of ${request.clone} is over.`);
      [seat.epoch, seat.isOver] = [request.epoch, false];
      seat.bench ??= this.benchFor(request);
      const result = await work(seat.bench);
      // What a runner's own end did to a command is for the clone's next life to hear, on the next runner.
      if (this.isStopping) throw new RoslinError("unavailable", `The runner ${this.shop.runner} is stopping.`);
      return result;
    });
  }

  private async promptly<T>(
    what: string,
    { key, clone, epoch, id }: Request,
    work: () => Promise<T>,
  ): Promise<T | Pending> {
    const name = [key, clone, epoch, what, id].join(" ");
    const result = (this.underWay.get(name) as Promise<T> | undefined) ?? work();
    this.underWay.set(name, result);
    if (!(await settlesWithin(result, ANSWER_WITHIN_MS))) return { state: "pending" };
    this.underWay.delete(name);
    return result;
  }

  /** A sandbox that cannot be put away is logged and given up: the swarm must not wait on a broken engine. */
  private vacate(seat: Seat, bench: Bench, state: Parameters<Bench["leave"]>[0]): Promise<unknown> {
    if (state === "hibernated" || state === "none") seat.bench = null;
    seat.leaving = seat.leaving
      .then(() => bench.leave(state))
      .catch((error) => this.log.error({ err: error }, "a sandbox was not put away"));
    return seat.leaving;
  }

  private seatOf({ key, clone }: CloneRef): Seat {
    const seat = this.seats.get(`${key}/${clone}`) ?? {
      bench: null,
      epoch: 0,
      isOver: false,
      leaving: Promise.resolve(),
    };
    this.seats.set(`${key}/${clone}`, seat);
    return seat;
  }

  private benchFor({ key, clone, sandbox }: Request): Bench {
    return new Bench(this.shop, { key, clone }, sandbox, (mail, copy) =>
      this.bus.report("jobEnded", { key, clone, id: [key, clone, "job", copy, mail.job].join("/"), mail }),
    );
  }
}
