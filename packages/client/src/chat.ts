import { randomUUID } from "node:crypto";
import { RoslinError } from "@roslin/base";
import type { LogReader } from "@roslin/bus";
import { type Overrides, readLimits } from "@roslin/goal-file";
import { LEAD, type LogLine, type Reply, type Submission, type SwarmSpec } from "@roslin/protocol";
import { leadOf, openQuestions, type SwarmState } from "@roslin/state";
import type { Client } from "./client.ts";
import { bringBack } from "./files/pull.ts";
import { Run } from "./run.ts";

/** A conversation with a lead that stays. Whatever is said also lets its swarm go on, on this command's own pair. */
export class Chat {
  /** What was logged before this is from an earlier time that it was open. */
  readonly sinceMs: number;
  private readonly log: LogReader;

  private constructor(private run: Run) {
    this.sinceMs = run.sinceMs;
    this.log = run.client.log(run.swarm, null);
  }

  /** The chat of that name, or with none the newest that has this goal's name and workspace. */
  static async find(client: Client, { spec }: Submission, name: string | undefined): Promise<string | null> {
    const all = await client.list();
    if (name === undefined) {
      const isSame = (each: (typeof all)[number]) => each.goal === spec.name && each.workspace === spec.workspace.path;
      return all.find((each) => each.chat && isSame(each))?.swarm ?? null;
    }
    const named = all.find(({ swarm }) => swarm === name);
    if (!named || named.chat) return named?.swarm ?? null;
    const fix = `Talk to it with \`roslin tell ${name}\`, or choose another name.`;
    throw new RoslinError("conflict", `${name} is a swarm, but not a chat. ${fix}`);
  }

  static async start(client: Client, goal: Submission, name: string | undefined): Promise<Chat> {
    return new Chat(await Run.start(client.context, goal, { name }, client));
  }

  static async reopen(client: Client, swarm: string, file: string | undefined, flags: Overrides): Promise<Chat> {
    const { sandbox, approve } = (await Run.follow(client, { swarm })).spec.origin.flags;
    if ((flags.sandbox ?? sandbox) !== sandbox || String(flags.approve ?? approve) !== String(approve))
      throw new RoslinError(
        "conflict",
        `${swarm} began with another --sandbox or --approve, and keeps those. Add --new.`,
      );
    const { model, baseUrl, debug, vars } = flags;
    const changes = { model, baseUrl, debug, file, vars, limits: readLimits(flags.limits) };
    return new Chat(await Run.resume(client, { swarm }, changes));
  }

  get client(): Client {
    return this.run.client;
  }

  get swarm(): string {
    return this.run.swarm;
  }

  get spec(): SwarmSpec {
    return this.run.spec;
  }

  get key(): string {
    return this.run.key;
  }

  async say(text: string, clone = LEAD): Promise<void> {
    await this.client.call("tell", { id: randomUUID(), swarm: this.swarm, clone, text });
    await this.goOn();
  }

  async reply(clone: string, question: number, reply: Reply): Promise<void> {
    await this.client.call("reply", { id: randomUUID(), swarm: this.swarm, clone, question, reply });
    await this.goOn();
  }

  /**
   * Passes on the log until the swarm has ended or paused, or only a person can give it more to do. An open question is
   * given its `answer_time`. `isReady` means that the lead waits for nothing but its next message.
   */
  async settle(onLine: (line: LogLine) => void, signal: AbortSignal): Promise<{ state: SwarmState; isReady: boolean }> {
    const onNew = (line: LogLine) => line.time >= this.sinceMs && onLine(line);
    const follow = (isOver: (state: SwarmState) => boolean, until: AbortSignal) =>
      this.client.relay(this.log, this.key, isOver, onNew, until);
    for (;;) {
      const state = await follow(({ stalled, rested }) => stalled || rested, signal);
      const isReady = state.stalled && openQuestions(state).length === 0;
      if (isReady || !state.stalled || signal.aborted) return { state, isReady };
      const waitMs = state.limits.answerTimeMs;
      const patience = waitMs === null ? signal : AbortSignal.any([signal, AbortSignal.timeout(waitMs)]);
      if ((await follow(({ stalled }) => !stalled, patience)).stalled) return { state, isReady };
    }
  }

  /** Stops the lead's turn: its reply, its command, and the calls that it had planned. Its children work on. */
  async hush(): Promise<void> {
    await this.client.call("cancelTurn", { id: randomUUID(), swarm: this.swarm });
  }

  /** Pauses the swarm, unless another command is running work in it. With a question open, its answer will wake it. */
  async close(warn: (text: string) => void): Promise<void> {
    const { client, swarm, key } = this;
    try {
      const { status, questions } = await client.status({ swarm });
      if (status === "waiting" && questions.length > 0) {
        if (!this.run.holds) return;
        await client.call("pauseIfStalled", { swarm });
        await client.stateWhen(key, ({ rested, pause }) => rested || !pause);
      } else if (this.run.holds || status === "waiting") {
        await client.pause({ swarm }, "its chat is closed");
      }
    } finally {
      await this.run.release();
    }
    if (this.spec.workspace.origin !== null) await bringBack(client, await client.state(key), warn);
  }

  private async goOn(): Promise<void> {
    const { clones, status } = await this.client.status({ swarm: this.swarm, clone: LEAD });
    if (status !== "paused" && clones[0]?.status !== "paused") return;
    const next = await Run.resume(this.client, { swarm: this.swarm });
    if (!next.holds) return;
    await this.run.release();
    this.run = next;
  }
}

/** All that people have said to a chat's lead, oldest first. */
export function saidTo(swarm: SwarmState): string[] {
  return (
    leadOf(swarm)?.mail.flatMap((mail) => (mail.type === "message" && mail.from === null ? [mail.text] : [])) ?? []
  );
}
