import { randomUUID } from "node:crypto";
import { listNames, MAX_TIMER_MS, RoslinError, Serial } from "@roslin/base";
import type { LogReader } from "@roslin/bus";
import { type Session, SwarmHost } from "@roslin/daemon";
import { LEAD, type LogLine, modelName, type Reply } from "@roslin/protocol";
import { cloneOf, isLocal, openQuestions, type SwarmState, viewSwarm } from "@roslin/state";
import type { Conversation, Said } from "../api/chat.ts";
import type { ResumeOptions } from "../api/options.ts";
import { pauseSwarm } from "../lifecycle.ts";
import { changesFor, remainingWork } from "../run/changes.ts";
import { resumeSwarm } from "../run/resume.ts";
import type { Run } from "../run/run.ts";
import { Secrets } from "../secrets.ts";
import type { SharedSession } from "../shared-session.ts";
import type { SwarmHandle } from "../swarm.ts";
import { type LocalWorkspace, readMentions } from "./mentions.ts";
import { type Attachment, composeMessage } from "./message.ts";
import { runInShell, type ShellOptions, type ShellResult } from "./shell.ts";

/** A conversation with a chat's lead. Whatever is said also resumes its swarm, with this process's keys. */
export class Chat implements Conversation {
  /** Log lines before this time are from an earlier time that the chat was open. */
  readonly sinceMs: number;
  private readonly log: LogReader;
  private readonly turns = new Serial();
  private readonly closing = new AbortController();
  /** What has happened since the last message, for the lead to read with the next. */
  private readonly untold: Attachment[] = [];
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

  /** Like `say`, but does not wait for the reply. Returns the paths that it has attached for an `@path`. */
  async send(text: string, clone = LEAD): Promise<string[]> {
    this.closing.signal.throwIfAborted();
    if (text.trim() === "") throw new RoslinError("bad_input", "There is nothing to tell: the text is empty.");
    const files = await this.filesNamedIn(text);
    const news = clone === LEAD ? this.untold.splice(0) : [];
    const message = composeMessage(text, [...news, ...files.values()]);
    await this.session
      .call("tell", { id: randomUUID(), swarm: this.swarm.name, clone, text: message })
      .catch((error) => {
        this.untold.unshift(...news);
        throw error;
      });
    await this.resumeIfPaused();
    return [...files.keys()];
  }

  /** Runs a command in the workspace, in the user's own shell. The lead reads of it with the next message. */
  async shell(command: string, { onOutput, signal }: ShellOptions = {}): Promise<ShellResult> {
    const workspace = await this.localWorkspace();
    if (!workspace)
      throw new RoslinError(
        "conflict",
        "This chat's workspace is on another machine. Ask the lead to run the command.",
      );
    const signals = AbortSignal.any([this.closing.signal, ...(signal ? [signal] : [])]);
    const result = await runInShell(command, workspace, this.shared.context.env, { onOutput, signal: signals });
    this.untold.push({
      about: `A command that the user ran in the workspace before this message. It ${result.ending}.`,
      text: `$ ${workspace.redactor.text(command)}\n${result.output}`.trimEnd(),
      keep: "ends",
    });
    return result;
  }

  /** Takes back the last turn that changed files. The lead reads of it with the next message. */
  async undo() {
    const undone = await this.swarm.undo({ last: true });
    const paths = [...undone.written, ...undone.deleted];
    if (undone.kept.length === 0 && paths.length > 0) {
      const about =
        "Before this message, the user undid your last turn that changed files. These are as they were before it.";
      this.untold.push({ about, text: listNames(paths, 50), keep: "ends" });
    }
    return undone;
  }

  /** Has the lead summarise its conversation, or with `clear` forget it. Does not wait for that. */
  async compact({ clear = false } = {}): Promise<void> {
    this.closing.signal.throwIfAborted();
    await this.swarm.compact({ clear });
    if (clear) this.untold.length = 0;
    await this.resumeIfPaused();
  }

  /** The name of the lead's model. */
  async model(): Promise<string> {
    const state = await this.state();
    return modelName(cloneOf(state, LEAD).spec.model ?? state.spec.model ?? { provider: "none" });
  }

  /** Resolves when the lead's next request is sure to go to this model. If the lead is working, that is after its turn. */
  async switchModel(model: string): Promise<void> {
    this.closing.signal.throwIfAborted();
    const { state } = await this.session.find({ swarm: this.swarm.name });
    const clone = cloneOf(state, LEAD).spec.model ? LEAD : undefined;
    // A resume checks the model only if the swarm is paused, and a pause would end its jobs.
    if (!state.pause && this.session.isLocal && isLocal(state)) {
      const work = remainingWork(state, changesFor(this.shared, state, clone ?? null, { model }));
      const host = SwarmHost.start(this.shared.context);
      await host.prepare(work).finally(() => host.stop());
    }
    await this.resume({ model }, clone);
    if (state.pause) return;
    // A clone's process keeps the model that it started with.
    const { epoch } = cloneOf(await this.state(), LEAD);
    const hasLeft = (now: SwarmState) => !cloneOf(now, LEAD).placement || cloneOf(now, LEAD).epoch > epoch;
    await this.session.stateWhen(this.run.key, hasLeft, this.closing.signal);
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
      // An `AbortSignal.timeout` that only `AbortSignal.any` refers to can be collected, and then never aborts.
      const expired = new AbortController();
      const waitMs = state.limits.answerTimeMs;
      const timer = waitMs === null ? undefined : setTimeout(() => expired.abort(), Math.min(waitMs, MAX_TIMER_MS));
      const answered = this.follow(({ stalled }) => !stalled, onLine, AbortSignal.any([signal, expired.signal]));
      if ((await answered.finally(() => clearTimeout(timer))).stalled) return { state, isReady };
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
    if (status === "paused" || clones[0]?.status === "paused") await this.resume();
  }

  private async resume(options?: ResumeOptions, clone?: string): Promise<void> {
    const next = await resumeSwarm(this.shared, { swarm: this.swarm.name, clone }, options);
    // `close` ends the run that it found, so one that begins after that must not take its place.
    const isKept = next.isHosted && !this.closing.signal.aborted;
    const unneeded = isKept ? this.run : next;
    if (isKept) this.run = next;
    await unneeded.release();
  }

  /** Warns of each path that exists and cannot be attached. */
  private async filesNamedIn(text: string): Promise<Map<string, Attachment>> {
    const workspace = text.includes("@") ? await this.localWorkspace() : null;
    const files = new Map<string, Attachment>();
    for (const mention of workspace ? await readMentions(text, workspace) : []) {
      if ("attachment" in mention) files.set(mention.path, mention.attachment);
      else this.shared.warn(`@${mention.path} is not attached. ${mention.refusal}`);
    }
    return files;
  }

  /** Null if the workspace is on another machine. */
  private async localWorkspace(): Promise<LocalWorkspace | null> {
    const { env, home, secretFiles } = this.shared.context;
    const state = await this.state();
    const { path: folder, machine, hidden } = state.spec.workspace;
    if (folder === null || machine !== home.machineId()) return null;
    return { folder, hidden: [...hidden, ...secretFiles, home.path], redactor: Secrets.of(state, env).redactor };
  }
}
