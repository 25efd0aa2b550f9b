import { randomUUID } from "node:crypto";
import { RoslinError, Serial } from "@roslin/base";
import type { LogReader } from "@roslin/bus";
import type { Session } from "@roslin/daemon";
import { LEAD, type LogLine, type Reply } from "@roslin/protocol";
import { leadOf, openQuestions, type SwarmState, viewSwarm } from "@roslin/state";
import type { ChatOptions, Conversation, Said } from "./api/types.ts";
import { chatGoal } from "./goals/load.ts";
import { toOverrides } from "./goals/overrides.ts";
import { pauseSwarm } from "./lifecycle.ts";
import { resumeSwarm } from "./run/resume.ts";
import type { Run } from "./run/run.ts";
import { startSwarm } from "./run/start.ts";
import type { SharedSession } from "./shared-session.ts";
import type { SwarmHandle } from "./swarm.ts";

/** Reopens the chat of that name, or else the newest one with this goal's name and workspace, or starts one. */
export async function startOrReopenChat(
  shared: SharedSession,
  { name, file, new: isNew, ...options }: ChatOptions,
): Promise<Run> {
  const overrides = toOverrides(shared.context, options);
  const goal = chatGoal(shared.context, file, overrides);
  return shared.use(async (session) => {
    const found = (isNew ? [] : await session.list()).find((each) =>
      name === undefined
        ? each.chat && each.goal === goal.spec.name && each.workspace === goal.spec.workspace.path
        : each.swarm === name,
    );
    if (!found) return startSwarm(shared, goal, name);
    const { swarm } = found;
    if (!found.chat) {
      const fix = `Talk to it with \`roslin tell ${swarm}\`, or choose another name.`;
      throw new RoslinError("conflict", `${swarm} is a swarm, but not a chat. ${fix}`);
    }
    const { flags } = (await session.find({ swarm })).state.spec.origin;
    if (
      (["sandbox", "approve"] as const).some((flag) => String(overrides[flag] ?? flags[flag]) !== String(flags[flag]))
    )
      throw new RoslinError(
        "conflict",
        `${swarm} began with another --sandbox or --approve, and keeps those. Add --new.`,
      );
    return resumeSwarm(shared, { swarm }, { ...options, file });
  });
}

/** A conversation with a chat's lead. Whatever is said also resumes its swarm, with this process's keys. */
export class Chat implements Conversation {
  /** Log lines before this time are from an earlier time that the chat was open. */
  readonly sinceMs: number;
  private readonly log: LogReader;
  private readonly turns = new Serial();
  private readonly closing = new AbortController();
  private closed: Promise<void> | undefined;

  constructor(
    private readonly shared: SharedSession,
    private readonly session: Session,
    private run: Run,
    readonly swarm: SwarmHandle,
  ) {
    this.sinceMs = run.sinceMs;
    this.log = session.bus.log(run.swarm, null);
  }

  state(): Promise<SwarmState> {
    return this.session.state(this.run.key);
  }

  async say(text: string): Promise<Said> {
    await this.send(text);
    return this.listen();
  }

  listen(): Promise<Said> {
    return this.turns.run(async () => {
      const { signal } = this.closing;
      signal.throwIfAborted();
      const texts: string[] = [];
      const onLine = ({ clone, type, msg }: LogLine) => clone === LEAD && type === "text" && texts.push(msg);
      const { state } = await this.waitForTurn(onLine, signal);
      return { ...viewSwarm(state, Date.now()), text: texts.join("\n\n") };
    });
  }

  /** Like `say`, but does not wait for the reply. */
  async send(text: string, clone = LEAD): Promise<void> {
    this.closing.signal.throwIfAborted();
    await this.session.call("tell", { id: randomUUID(), swarm: this.swarm.name, clone, text });
    await this.resumeIfPaused();
  }

  async reply(clone: string, question: number, reply: Reply): Promise<void> {
    await this.session.call("reply", { id: randomUUID(), swarm: this.swarm.name, clone, question, reply });
    await this.resumeIfPaused();
  }

  /** The log lines so far that nothing has read yet. */
  unread(): AsyncIterable<LogLine> {
    return this.log.read();
  }

  /** Passes on each new log line, until `isOver` holds of the swarm or `signal` aborts. */
  follow(isOver: (state: SwarmState) => boolean, onLine: (line: LogLine) => void, signal: AbortSignal) {
    const onNewLine = (line: LogLine) => line.time >= this.sinceMs && onLine(line);
    return this.session.follow(this.log, this.run.key, isOver, onNewLine, signal);
  }

  /**
   * Passes on the log until the swarm has ended or paused, or only a user can give it more to do. An open question is
   * given its `answer_time`. `isReady` means that the lead waits for nothing but its next message.
   */
  async waitForTurn(onLine: (line: LogLine) => void, signal: AbortSignal) {
    for (;;) {
      const state = await this.follow(({ stalled, rested }) => stalled || rested, onLine, signal);
      const isReady = state.stalled && openQuestions(state).length === 0;
      if (isReady || !state.stalled || signal.aborted) return { state, isReady };
      const waitMs = state.limits.answerTimeMs;
      const deadline = waitMs === null ? signal : AbortSignal.any([signal, AbortSignal.timeout(waitMs)]);
      if ((await this.follow(({ stalled }) => !stalled, onLine, deadline)).stalled) return { state, isReady };
    }
  }

  /** Cancels the lead's turn: its reply, its command, and the calls that it had planned. Its children work on. */
  async hush(): Promise<void> {
    this.closing.signal.throwIfAborted();
    await this.session.call("cancelTurn", { id: randomUUID(), swarm: this.swarm.name });
  }

  close(): Promise<void> {
    this.closing.abort(new RoslinError("conflict", `The chat ${this.swarm.name} is closed. \`chat\` reopens it.`));
    this.closed ??= this.turns.run(() => this.run.end(this.pause().then(() => this.state())).then(() => {}));
    return this.closed;
  }

  /** Pauses the swarm, unless another process is running work in it. With a question open, its answer will wake it. */
  private async pause(): Promise<void> {
    const { session, run } = this;
    const { swarm, key, isHosted } = run;
    const { status, questions } = await session.status({ swarm });
    if (status === "waiting" && questions.length > 0) {
      if (!isHosted) return;
      await session.call("pauseIfStalled", { swarm });
      await session.stateWhen(key, ({ rested, pause }) => rested || !pause);
    } else if (isHosted || status === "waiting") {
      await pauseSwarm(session, { swarm }, "its chat is closed");
    }
  }

  private async resumeIfPaused(): Promise<void> {
    const { clones, status } = await this.swarm.clone(LEAD).status();
    if (status !== "paused" && clones[0]?.status !== "paused") return;
    const next = await resumeSwarm(this.shared, { swarm: this.swarm.name });
    // `close` ends the run that it found, so one that begins after that must not take its place.
    const isKept = next.isHosted && !this.closing.signal.aborted;
    const unneeded = isKept ? this.run : next;
    if (isKept) this.run = next;
    await unneeded.release();
  }
}

/** All that users have said to a chat's lead, oldest first. */
export function saidTo(swarm: SwarmState): string[] {
  return (
    leadOf(swarm)?.mail.flatMap((mail) => (mail.type === "message" && mail.from === null ? [mail.text] : [])) ?? []
  );
}
