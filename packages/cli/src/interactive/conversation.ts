import {
  type Chat,
  LEAD,
  type LogLine,
  listNames,
  oneLine,
  plural,
  resumeCommand,
  type SwarmState,
  saidTo,
} from "@roslin/client";
import type { Console } from "../console.ts";
import { describeTree } from "../render/swarm.ts";
import { InputPanel } from "./input-panel.ts";
import type { UserInput } from "./question-queue.ts";
import { Transcript } from "./transcript.ts";

const HELP = `Type at any time: what you say reaches the model before its next request.
  Esc, Ctrl-C   stop the turn          @name TEXT    tell one of its clones
  Alt-Enter     break a line           /ps           show the clones
  Ctrl-D, /exit leave                  /stop [NAME]  stop its clones, or one`;
const RECAP_LINES = 6;

/** A chat at a terminal, until the user leaves. */
export class TerminalChat {
  private readonly transcript: Transcript;
  private readonly input: InputPanel;
  private readonly over = new AbortController();
  /** The start of each message that was typed here, and so is on the screen already. */
  private readonly typed: string[] = [];
  private isWorking = false;
  private isWarned = false;
  private shownPause: SwarmState["pause"] = null;

  constructor(
    private readonly chat: Chat,
    private readonly console: Console,
    private state: SwarmState,
  ) {
    this.transcript = new Transcript(console, true);
    const handler = {
      act: async (entry: UserInput) => {
        this.isWarned = false;
        if (entry.type === "reply") return chat.reply(entry.question.clone, entry.question.number, entry.reply);
        const clone = entry.clone ?? LEAD;
        if (clone === LEAD) {
          this.typed.push(oneLine(entry.text, 100));
          this.setWorking(true);
        }
        await chat.send(entry.text, clone);
      },
      command: (line: string) => this.commandFor(line),
      header: (hint: string | null) => this.header(hint),
      interrupt: () => this.interrupt(),
      escape: () => this.isWorking && this.cancelTurn(),
      end: () => this.over.abort(),
    };
    this.input = new InputPanel(console, handler, saidTo(state));
  }

  /** Shows the end of what was said before, and then follows the chat until the user leaves. */
  async run(signal: AbortSignal): Promise<void> {
    const { chat } = this;
    const { sinceMs } = chat;
    signal.addEventListener("abort", () => this.over.abort());
    const lines: LogLine[] = [];
    for await (const line of chat.unread()) if (line.time >= sinceMs || isSpoken(line)) lines.push(line);
    for (const line of lines.filter(({ time }) => time < sinceMs).slice(-RECAP_LINES)) this.recap(line);
    for (const line of lines.filter(({ time }) => time >= sinceMs)) this.show(line);
    const onState = (state: SwarmState) => {
      this.see(state);
      return false;
    };
    await chat.follow(onState, (line) => this.show(line), this.over.signal).finally(() => this.input.close());
  }

  private recap({ type, msg }: LogLine): void {
    const { err } = this.console;
    err.print(...this.transcript.rows(type === "mail" ? `› ${msg}` : msg).map(err.colors.dim));
  }

  private show(line: LogLine): void {
    const { clone, type } = line;
    const isTold = clone === LEAD && type === "mail" && line.from === null && line.kind !== "job";
    if (isTold && line.kind === "hush") this.transcript.show({ ...line, type: "notice", msg: "Stopped." });
    else if (isTold && this.typed[0] === oneLine(line.msg, 100)) this.typed.shift();
    else this.transcript.show(line);
    if (clone !== LEAD) return;
    if (type !== "started" && type !== "parked") this.setWorking(!["listening", "paused", "outcome"].includes(type));
  }

  private see(state: SwarmState): void {
    this.state = state;
    this.input.update(state);
    if (state.pause && state.pause !== this.shownPause && !this.over.signal.aborted) {
      const how = state.pause.limit ? `Leave, and raise the limit: ${resumeCommand(state)}` : "Say something to go on.";
      this.console.warn(`It is paused: ${state.pause.reason}. ${how}`);
      this.setWorking(false);
    }
    this.shownPause = state.pause;
  }

  private setWorking(isWorking: boolean): void {
    this.isWorking = isWorking;
    this.input.redraw();
  }

  private header(hint: string | null): string[] {
    const { unfinished } = this.transcript;
    const busy = this.children().length;
    const status = [this.isWorking && "working (Esc stops it)", busy > 0 && `${plural(busy, "clone")} at work`];
    return [
      ...(unfinished ? [unfinished] : []),
      this.console.err.colors.dim(hint ?? status.filter(Boolean).join(" · ")),
    ];
  }

  private children(): string[] {
    return [...this.state.clones].flatMap(([name, { outcome }]) => (outcome || name === LEAD ? [] : [name]));
  }

  private interrupt(): void {
    if (this.isWorking) this.cancelTurn();
    else if (this.isWarned) this.over.abort();
    else this.console.note("Press Ctrl-C again to leave.");
    this.isWarned = !this.isWorking;
  }

  private cancelTurn(): void {
    this.chat.hush().catch((error: Error) => this.console.warn(error.message));
  }

  /** Only these words are commands, so a message may begin with a path. */
  private commandFor(line: string): (() => Promise<void> | void) | undefined {
    const { console } = this;
    const { swarm } = this.chat;
    const [word = "", ...names] = line.trim().split(/\s+/);
    const stop = async () => {
      const stopped: string[] = [];
      for (const clone of names.length > 0 ? names : this.children())
        stopped.push(...(await swarm.clone(clone).stop()).clones);
      console.note(stopped.length > 0 ? `Stopped ${listNames(stopped)}.` : "None of its clones is at work.");
    };
    return new Map([
      ["/help", () => console.note(HELP)],
      ["/exit", () => this.over.abort()],
      ["/quit", () => this.over.abort()],
      [
        "/ps",
        async () => console.err.print(...describeTree(await swarm.status(), console.err.colors, console.err.columns)),
      ],
      ["/stop", stop],
    ]).get(word);
  }
}

function isSpoken({ clone, type, kind, from }: LogLine): boolean {
  return clone === LEAD && (type === "text" || (type === "mail" && kind === "message" && from === null));
}
