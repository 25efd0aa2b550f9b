import { EventEmitter, once } from "node:events";
import type { Duplex, Readable, Writable } from "node:stream";
import type { ClientConnection, McpServer, PromptResponse, SessionUpdate } from "@agentclientprotocol/sdk";
import { oneLine } from "@roslin/base";
import type {
  AgentEnd,
  AgentEvent,
  AgentNews,
  PermissionRequest,
  Setback,
  ToolCall,
  ToolDefinition,
} from "@roslin/protocol";
import { randomId } from "@roslin/system";
import { Answers } from "./answers.ts";
import { connect, describeError, openSession } from "./connection.ts";
import { type PermissionOptions, Permissions } from "./permissions.ts";
import { Recorder, type RecorderOptions } from "./recorder.ts";
import { serveTools, type ToolResult } from "./tool-server.ts";
import { Watchdog } from "./watchdog.ts";

/** An agent that has been this long with no call and no request is between two steps. */
const QUIET_MS = 500;
/** An agent that is slower to end a cancelled turn may need the answer to a request first. */
const CANCEL_MS = 2000;
const MAX_UNREAD = { events: 10_000, chars: 64_000_000 };

export interface AgentOptions extends Omit<RecorderOptions, "tools">, PermissionOptions {
  title: string;
  tools: ToolDefinition[];
  texts: { finishing: string; superseded: string };
  /** How long it may make no progress. */
  limitMs: number;
  /** Roslin sees its model requests. Otherwise any silence may be a request that is under way. */
  isMetered: boolean;
  /** Called with what it reports of its spending, as running totals. */
  onUsage(totals: { usd?: unknown; tokens?: unknown }): void;
  endingOf(): TurnEnding;
}

/** What the end of a turn means, going by the last reply that the agent was given. */
export type TurnEnding = "done" | "unfinished" | Setback;

interface Turn {
  cancelledAtMs: number | null;
  /** Its call of `finish`. That is made when the turn has ended, so that no file changes under the check. */
  finish?: ToolCall;
}

/**
 * One process of an agent, as a series of events for a clone to record. The protocol has no way to speak during a turn,
 * so news cancels the turn between two steps, and begins another.
 */
export class Agent {
  private readonly connection: ClientConnection;
  private readonly recorder: Recorder;
  private readonly watchdog: Watchdog;
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private events: AgentEvent[] = [];
  /** The size of the events since the last time that all had been read. */
  private unreadChars = 0;
  private end: AgentEnd | null = null;
  private session = "";
  private turn: Turn | null = null;
  private hasBeenPrompted = false;
  private isFollowed = false;
  private readonly requests = { waiting: 0, running: 0 };
  private readonly calls = new Answers<ToolResult>();
  private readonly permissions: Permissions;
  private hasReplayed = false;

  constructor(
    streams: { stdin: Writable; stdout: Readable },
    private readonly options: AgentOptions,
  ) {
    this.recorder = new Recorder({ ...options, tools: options.tools.map(({ name }) => name) }, (event) =>
      this.emit(event),
    );
    this.permissions = new Permissions(options, this.recorder, (event) => {
      const isInTurn = this.turn?.cancelledAtMs === null;
      if (isInTurn) this.emit(event);
      return isInTurn;
    });
    const isWaiting = () => this.isBlocked || this.requests.running > 0 || (this.session !== "" && !this.turn);
    const mayBeQuiet = () => this.recorder.hasOpenCalls || (this.turn !== null && !options.isMetered);
    this.watchdog = new Watchdog(options.limitMs, { isWaiting, mayBeQuiet }, (why) => this.fail(why));
    this.connection = connect(streams, {
      onUpdate: (update) => this.onUpdate(update),
      onPermission: (request) => this.permissions.respondTo(request),
      onMessage: () => this.watchdog.onMessage(),
      onStray: (text) => this.watchdog.onStray(text),
    });
  }

  /** Resolves when all that it has written has been read, with the error that ended the connection. */
  get disconnected(): Promise<unknown> {
    return this.connection.closed.then(() => this.connection.signal.reason);
  }

  get isOpen(): boolean {
    return this.session !== "";
  }

  async open(earlier: string | null, mcpServers: Promise<McpServer[]>) {
    const { title, workspace: cwd } = this.options;
    let isResumed = false;
    const open = async () => {
      const settings = { title, cwd, mcpServers: await mcpServers };
      const opened = await openSession(this.connection, earlier, settings, () => this.hasReplayed);
      [this.session, isResumed] = [opened.session, opened.isResumed];
      this.changed();
    };
    // If the connection has gone, the end of the process says why.
    open().catch((error) => this.connection.signal.aborted || this.fail(`did not start: ${describeError(error)}`));
    await this.until(() => this.isOpen);
    return this.end ?? { type: "opened" as const, session: this.session, isResumed };
  }

  /** Resolves when the agent has the news, or with false if it has ended first. `interrupt` makes it urgent. */
  async tell({ result, text, isUrgent }: AgentNews, interrupt: AbortSignal): Promise<boolean> {
    const isAnswered = result && this.calls.give(result.id, result);
    this.watchdog.onProgress();
    const prompt = [isAnswered ? "" : result?.text, text].filter(Boolean).join("\n\n");
    if (!prompt) return !this.end;
    if (!isUrgent) await this.betweenSteps(interrupt);
    this.cancelTurn();
    await this.until(() => !this.turn);
    // The turn that these came from is over, and the agent has not finished after all.
    this.events = this.events.filter(({ type }) => !["called", "asked", "stopped"].includes(type));
    if (!this.end) this.beginTurn(prompt);
    return !this.end;
  }

  async follow(signal: AbortSignal): Promise<AgentEvent> {
    this.isFollowed = true;
    this.changed();
    await this.until(() => this.events.length > 0, signal);
    this.isFollowed = false;
    return this.events.shift() ?? this.end ?? { type: "cancelled" };
  }

  answer(request: PermissionRequest, isAllowed: boolean): void {
    this.permissions.give(request.id, isAllowed);
    this.watchdog.onProgress();
  }

  /**
   * Makes a model request once the clone has recorded the steps before it. So a checkpoint holds the files of its own
   * step, and nothing is spent while the clone is busy with its check.
   */
  async during<T>(signal: AbortSignal, request: () => Promise<T>): Promise<T | undefined> {
    const { requests } = this;
    const ignoresCancel = () => performance.now() - (this.turn?.cancelledAtMs ?? Infinity) >= CANCEL_MS;
    requests.waiting += 1;
    this.changed();
    await this.until(
      () =>
        !this.hasBeenPrompted ||
        (this.isFollowed && this.events.length === 0 && !this.turn?.cancelledAtMs) ||
        ignoresCancel(),
      signal,
    );
    requests.waiting -= 1;
    if (signal.aborted || this.end) return undefined;
    requests.running += 1;
    return request().finally(() => {
      requests.running -= 1;
      this.watchdog.onProgress();
      this.changed();
    });
  }

  serveTools(connection: Duplex): void {
    serveTools(connection, this.options.tools, (name, input, signal) => this.onCall(name, input, signal));
  }

  emit(event: AgentEvent): void {
    if (this.end) return;
    this.unreadChars = JSON.stringify(event).length + (this.events.length > 0 ? this.unreadChars : 0);
    if (this.events.push(event) > MAX_UNREAD.events || this.unreadChars > MAX_UNREAD.chars)
      this.fail("reports more steps than can be recorded");
    this.watchdog.onProgress();
    this.changed();
  }

  /** Only the first end counts. The events before it are still delivered. */
  stop(end: AgentEnd): void {
    if (!this.end) this.recorder.takeSaid();
    this.end ??= end;
    this.watchdog.close();
    this.connection.close();
    this.changed();
  }

  private get isBlocked(): boolean {
    return this.requests.waiting + this.calls.size + this.permissions.size > 0;
  }

  private async betweenSteps(interrupt: AbortSignal): Promise<void> {
    const isOver = () => !this.turn || (this.isBlocked && this.requests.running === 0);
    const isQuiet = () => this.requests.running === 0 && !this.recorder.hasOpenCalls;
    while (!isOver() && !interrupt.aborted && !this.end) {
      await this.until(() => isOver() || isQuiet(), interrupt);
      // A reply is followed at once by its calls, and their results by the next request.
      await this.until(() => isOver() || !isQuiet(), AbortSignal.timeout(this.options.isMetered ? QUIET_MS : 0));
      if (isQuiet()) return;
    }
  }

  private beginTurn(text: string): void {
    const turn: Turn = { cancelledAtMs: null };
    [this.turn, this.hasBeenPrompted] = [turn, true];
    this.watchdog.onProgress();
    this.connection.agent
      .request("session/prompt", { sessionId: this.session, prompt: [{ type: "text", text: text.toWellFormed() }] })
      .then(
        (response) => this.endTurn(turn, response),
        (error) => this.endTurn(turn, { error }),
      )
      .catch((error) => this.fail(`reported something that cannot be read: ${describeError(error)}`));
  }

  private endTurn({ cancelledAtMs, finish }: Turn, result: PromptResponse | { error: unknown }): void {
    // The connection has gone, and the end of the process says why.
    if (this.connection.signal.aborted) return;
    this.turn = null;
    this.withdrawAll();
    this.recorder.flush();
    this.options.onUsage({ tokens: Object(result).usage });
    this.changed();
    if (finish) this.emit({ type: "called", said: this.recorder.takeSaid(), call: finish });
    else if (cancelledAtMs === null) this.onStop(Object(result));
  }

  private onStop({ stopReason, error }: Partial<PromptResponse> & { error?: unknown }): void {
    const ending = this.options.endingOf();
    const said = this.recorder.takeSaid();
    if (typeof ending === "object") this.stop(ending);
    else if (ending === "unfinished") this.emit({ type: "stopped", said, isDone: false });
    else if (error !== undefined) this.fail(`failed: ${describeError(error)}`);
    else if (stopReason === "refusal") this.fail(`refused to go on${said && `: ${oneLine(said, 300)}`}`);
    else this.emit({ type: "stopped", said, isDone: stopReason === "end_turn" });
  }

  private cancelTurn(): void {
    if (!this.turn || this.turn.cancelledAtMs !== null) return;
    this.turn.cancelledAtMs = performance.now();
    setTimeout(() => this.changed(), CANCEL_MS + 10).unref();
    this.connection.agent.notify("session/cancel", { sessionId: this.session }).catch(() => {});
    this.withdrawAll();
  }

  private withdrawAll(): void {
    this.calls.withdrawAll();
    this.permissions.withdrawAll();
  }

  private onUpdate(update: SessionUpdate): void {
    if (!this.hasBeenPrompted) {
      this.hasReplayed ||= update.sessionUpdate.endsWith("_message_chunk");
      return;
    }
    if (update.sessionUpdate === "usage_update" && update.cost?.currency === "USD")
      this.options.onUsage({ usd: update.cost.amount });
    this.recorder.add(update);
    this.changed();
  }

  private async onCall(name: string, input: object, signal: AbortSignal): Promise<ToolResult> {
    const { turn, calls } = this;
    const { finishing, superseded } = this.options.texts;
    if (turn?.cancelledAtMs !== null) return { text: superseded };
    const call = { id: `mcp_${randomId(6)}`, name, arguments: JSON.stringify(input) };
    if (name === "finish") {
      turn.finish = call;
      this.cancelTurn();
      return { text: finishing };
    }
    const result = calls.wait(call.id);
    signal.addEventListener("abort", () => calls.give(call.id, null));
    this.emit({ type: "called", said: this.recorder.takeSaid(), call });
    return (await result) ?? { text: superseded };
  }

  private fail(why: string): void {
    this.stop({ type: "failed", reason: `its agent ${why}` });
  }

  private changed(): void {
    this.changes.emit("change");
  }

  /** Every wait also ends when the agent does. */
  private async until(condition: () => boolean, signal?: AbortSignal): Promise<void> {
    while (!condition() && !this.end && !signal?.aborted)
      await once(this.changes, "change", { signal }).catch(() => {});
  }
}
