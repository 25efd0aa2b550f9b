import { messageOf, Serial, type SwarmState } from "@roslin/client";
import type { Console } from "../console.ts";
import { Editor, type Typist } from "./editor.ts";
import { Inbox, type Intention } from "./question-queue.ts";

/** Lets the log lines that led to a question be printed before it, and spares a busy swarm a redraw for each record. */
const SETTLE_MS = 120;

export interface Listener extends Omit<Typist, "begin" | "line"> {
  act(intention: Intention): Promise<void>;
  /** What to do for a line that is a command of its own, and no message or answer. */
  command?(line: string): (() => Promise<void> | void) | undefined;
  /** The rows above the prompt. `hint` is that of a question that is being put. */
  header(hint: string | null): string[];
}

/** A person at a terminal, beside a swarm: they see its questions, and what they type is acted on in order. */
export class Seat {
  isOpen = true;
  private readonly inbox: Inbox;
  private readonly editor: Editor;
  private readonly turns = new Serial();
  private swarm: SwarmState | null = null;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly console: Console,
    private readonly listener: Listener,
    history: string[] = [],
  ) {
    this.inbox = new Inbox(console);
    this.editor = new Editor(
      console,
      { ...listener, begin: () => this.inbox.aim(), line: (line) => this.take(line) },
      history,
    );
    this.redraw();
  }

  see(swarm: SwarmState): void {
    this.swarm = swarm;
    if (!this.isOpen) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.inbox.update(swarm);
      this.redraw();
    }, SETTLE_MS);
  }

  redraw(): void {
    const { cyan, yellow, bold } = this.console.err.colors;
    const asking = this.inbox.prompt();
    const prompt = asking ? `${yellow(bold(asking.prompt))} ${cyan("›")} ` : `${cyan("›")} `;
    this.editor.setPrompt(prompt, this.listener.header(asking?.hint ?? null));
  }

  /** Resolves when all that was typed has been acted on. */
  close(): Promise<void> {
    clearTimeout(this.timer);
    this.isOpen = false;
    this.editor.close();
    return this.turns.run(() => {});
  }

  private take(line: string): void {
    const command = this.listener.command?.(line);
    const intention = command ? null : this.inbox.read(line);
    this.redraw();
    void this.turns.run(async () => {
      try {
        await (intention ? this.listener.act(intention) : command?.());
      } catch (error) {
        this.console.warn(messageOf(error));
        if (intention?.type === "reply") this.inbox.putBack(intention.question);
      }
      if (this.swarm) this.see(this.swarm);
    });
  }
}
