import {
  type Chat,
  LEAD,
  type LogLine,
  oneLine,
  plural,
  RoslinError,
  resumeCommand,
  type SwarmState,
  saidTo,
  typedPart,
} from "@roslin/client";
import type { Console } from "../console.ts";
import type { MarkdownStream } from "../render/markdown-stream.ts";
import { wrap } from "../render/width.ts";
import { hasClone } from "./address.ts";
import { type ChatContext, childrenOf, findCommand } from "./chat-commands.ts";
import { InputPanel } from "./input-panel.ts";
import type { UserInput } from "./question-queue.ts";
import { send } from "./send.ts";
import { Transcript } from "./transcript.ts";

const RECAP_LINES = 6;

/** A chat at a terminal, until the user leaves. */
export class TerminalChat {
  private readonly transcript: Transcript;
  private readonly input: InputPanel;
  private readonly over = new AbortController();
  /** The start of each message that was typed here, and so is on the screen already. */
  private readonly typed: string[] = [];
  /** Stops the user's command, while one runs. */
  private command: AbortController | null = null;
  private isWorking = false;
  private isWarned = false;
  private shownPause: SwarmState["pause"] = null;

  constructor(
    private readonly chat: Chat,
    private readonly console: Console,
    private state: SwarmState,
    markdown: MarkdownStream,
  ) {
    this.transcript = new Transcript(console, markdown);
    const handler = {
      act: async (entry: UserInput) => {
        this.isWarned = false;
        if (entry.type === "reply") return chat.reply(entry.question.clone, entry.question.number, entry.reply);
        const clone = entry.clone ?? LEAD;
        if (clone === LEAD) {
          this.typed.push(oneLine(entry.text, 100));
          this.setWorking(true);
        }
        await send(chat, console, entry.text, clone);
      },
      command: (line: string) => {
        const command = findCommand(line);
        return command && (() => this.runCommand(command));
      },
      isClone: (name: string) => hasClone(this.state, name),
      header: (hint: string | null) => this.header(hint),
      interrupt: () => this.interrupt(),
      escape: () => this.stop(),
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
    for (const line of lines.filter(({ time }) => time < sinceMs).slice(-RECAP_LINES)) this.transcript.recap(line);
    for (const line of lines.filter(({ time }) => time >= sinceMs)) this.show(line);
    const onState = (state: SwarmState) => {
      this.see(state);
      return false;
    };
    await chat.follow(onState, (line) => this.show(line), this.over.signal).finally(() => this.input.close());
  }

  private show(line: LogLine): void {
    const { clone, type } = line;
    const isTold = clone === LEAD && type === "mail" && line.from === null && line.kind !== "job";
    if (isTold && line.kind === "hush") this.transcript.show({ ...line, type: "notice", msg: "Stopped." });
    else if (isTold && this.typed[0] === oneLine(typedPart(line.msg), 100)) this.typed.shift();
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
    const busy = childrenOf(this.state).length;
    const activity = this.command ? "running your command" : this.isWorking && "working (Esc stops it)";
    const status = [activity, busy > 0 && `${plural(busy, "clone")} at work`];
    return [...this.preview(), this.console.err.colors.dim(hint ?? status.filter(Boolean).join(" · "))];
  }

  /** The end of the reply that is being written. Rows that scroll off the screen could not be redrawn. */
  private preview(): string[] {
    const { colors, columns } = this.console.err;
    const most = Math.ceil((process.stderr.rows || 24) / 2);
    const rows = this.transcript.unfinished.slice(-most - 1).flatMap((row) => wrap(row, columns - 1));
    return rows.length > most ? [colors.dim("…"), ...rows.slice(-most)] : rows;
  }

  private interrupt(): void {
    const isBusy = this.isWorking || this.command !== null;
    if (isBusy) this.stop();
    else if (this.isWarned) this.over.abort();
    else this.console.note("Press Ctrl-C again to leave.");
    this.isWarned = !isBusy;
  }

  /** Stops the user's command, or else the lead's turn. */
  private stop(): void {
    if (this.command) this.command.abort();
    else if (this.isWorking) this.chat.hush().catch((error: Error) => this.console.warn(error.message));
  }

  private async runCommand(command: (context: ChatContext) => Promise<void>): Promise<void> {
    const { chat, console, over } = this;
    const requireIdle = () => {
      if (this.isWorking) throw new RoslinError("conflict", "The lead is working. Wait for it, or stop it with Esc.");
    };
    this.isWarned = false;
    this.command = new AbortController();
    const signal = AbortSignal.any([over.signal, this.command.signal]);
    this.input.redraw();
    try {
      await command({ chat, console, signal, requireIdle, leave: () => over.abort() });
    } finally {
      this.command = null;
      this.input.redraw();
    }
  }
}

function isSpoken({ clone, type, kind, from }: LogLine): boolean {
  return clone === LEAD && (type === "text" || (type === "mail" && kind === "message" && from === null));
}
