import { messageOf, Serial, type SwarmState } from "@roslin/client";
import type { Console } from "../console.ts";
import { Editor, type EditorHandler } from "./editor.ts";
import { QuestionQueue, type UserInput } from "./question-queue.ts";

/** Lets the log lines that led to a question be printed before it, and spares a busy swarm a redraw for each record. */
const SETTLE_MS = 120;

export interface InputHandler extends Omit<EditorHandler, "begin" | "line"> {
  act(entry: UserInput): Promise<void>;
  /** What to do for a line that is a command of its own, and no message or answer. */
  command?(line: string): (() => Promise<void> | void) | undefined;
  /** Whether a line that starts with `@name` is for that clone. By default it always is. */
  isClone?(name: string): boolean;
  /** The rows above the prompt. `hint` says how to answer the question that is showing, if there is one. */
  header(hint: string | null): string[];
}

/** The prompt under a swarm's output. It shows the swarm's questions, and acts on typed lines in order. */
export class InputPanel {
  isOpen = true;
  private readonly questions: QuestionQueue;
  private readonly editor: Editor;
  private readonly turns = new Serial();
  private swarm: SwarmState | null = null;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly console: Console,
    private readonly handler: InputHandler,
    history: string[] = [],
  ) {
    this.questions = new QuestionQueue(console);
    this.editor = new Editor(
      console,
      { ...handler, begin: () => this.questions.beginLine(), line: (line) => this.take(line) },
      history,
    );
    this.redraw();
  }

  update(swarm: SwarmState): void {
    this.swarm = swarm;
    if (!this.isOpen) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.questions.update(swarm);
      this.redraw();
    }, SETTLE_MS);
  }

  redraw(): void {
    const { cyan, yellow, bold } = this.console.err.colors;
    const asking = this.questions.prompt();
    const prompt = asking ? `${yellow(bold(asking.prompt))} ${cyan("›")} ` : `${cyan("›")} `;
    this.editor.setPrompt(prompt, this.handler.header(asking?.hint ?? null));
  }

  /** Resolves when all that was typed has been acted on. */
  close(): Promise<void> {
    clearTimeout(this.timer);
    this.isOpen = false;
    this.editor.close();
    return this.turns.run(() => {});
  }

  private take(line: string): void {
    const command = this.handler.command?.(line);
    const entry = command ? null : this.questions.read(line, this.handler.isClone ?? (() => true));
    this.redraw();
    void this.turns.run(async () => {
      try {
        await (entry ? this.handler.act(entry) : command?.());
      } catch (error) {
        this.console.warn(messageOf(error));
        if (entry?.type === "reply") this.questions.putBack(entry.question);
      }
      if (this.swarm) this.update(this.swarm);
    });
  }
}
