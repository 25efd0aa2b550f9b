import { openQuestions, plural, type QuestionView, type Reply, type SwarmState } from "@roslin/client";
import type { Console } from "../console.ts";
import { describeQuestion } from "../render/questions.ts";
import { readAddress } from "./address.ts";

/** What a typed line asks for. `clone` is null for the lead. */
export type UserInput =
  { type: "reply"; question: QuestionView; reply: Reply } | { type: "tell"; clone: string | null; text: string };

/** The questions that wait for the user at this terminal. They are shown one at a time, oldest first. */
export class QuestionQueue {
  private current: QuestionView | null = null;
  private answering: QuestionView | null = null;
  private others = 0;
  /** The questions that were answered here, though the ledger may not say so yet. */
  private readonly answered = new Set<number>();

  constructor(private readonly console: Console) {}

  update(swarm: SwarmState): void {
    const [oldest = null, ...others] = openQuestions(swarm).filter(({ number }) => !this.answered.has(number));
    const { err } = this.console;
    if (oldest && oldest.number !== this.current?.number) err.print("", ...describeQuestion(oldest, err.colors));
    this.current = oldest;
    this.others = others.length;
  }

  /** The prompt and the hint above it, while there is a question. */
  prompt(): { prompt: string; hint: string } | null {
    if (!this.current) return null;
    const more = this.others > 0 ? ` (${plural(this.others, "more question")} after it)` : "";
    return this.current.kind === "question"
      ? { prompt: `answer ${this.current.clone}`, hint: `Type your answer${more}` }
      : { prompt: "allow?", hint: `y yes · y 5 the next 5 · a always · n no · or say what to do instead${more}` };
  }

  /**
   * Ties the line to the question that is showing as it begins, if any. The user cannot have read one that comes later.
   */
  beginLine(): void {
    this.answering = this.current;
  }

  read(line: string, isClone: (name: string) => boolean): UserInput {
    const addressed = readAddress(line, isClone);
    if (addressed) return { type: "tell", ...addressed };
    const question = this.answering;
    this.answering = null;
    if (!question) return { type: "tell", clone: null, text: line };
    this.answered.add(question.number);
    if (this.current?.number === question.number) this.current = null;
    const reply: Reply =
      question.kind === "question" ? { type: "answered", from: null, text: line } : readConsent(line);
    return { type: "reply", question, reply };
  }

  /** The reply did not get through, so the question is shown again. */
  putBack({ number }: QuestionView): void {
    this.answered.delete(number);
  }
}

/** Only a plain yes is consent. Any other words refuse it, and go to the clone. */
export function readConsent(line: string): Reply {
  const text = line.trim();
  const yes = /^(?:y|yes|ok)(?:\s*-?\s*([1-9]\d{0,5}))?$/i.exec(text);
  if (yes) return { type: "approved", covers: Number(yes[1] ?? 1) };
  if (/^(a|always)$/i.test(text)) return { type: "approved", covers: "all" };
  return { type: "denied", feedback: text.replace(/^(?:n(?:\s+|$)|no(?:[,.:;!]\s*|$))/i, "") };
}
