import { clipToTokens, listNames, oneLine, tokensInText } from "@roslin/base";
import {
  flatten,
  type JournalEvent,
  type Message,
  type ModelRequest,
  type ModelResult,
  textOf,
  tokensInMessages,
  tokensInRequest,
  userMessage,
  withText,
} from "@roslin/protocol";
import { pendingMessages } from "@roslin/state";
import { describeTask } from "./begin.ts";
import { describeBudget } from "./budget.ts";
import { type Clone, halt } from "./clone.ts";
import { digest } from "./digest.ts";

/** Shares of the tokens that are free. They leave room to work in, so that the next compaction is some way off. */
const SHARE = { instructions: 0.4, reports: 0.15, summary: 0.2, turns: 0.25, lastTurn: 0.6 };
const MOST_TOKENS = { summary: 2000, turns: 20_000 };
/** With less than this free, no work could be done. */
const LEAST_FREE = 200;
/** Below this, a clipped result says nothing. */
const LEAST_RESULT = 40;

/**
 * Replaces the conversation with one that takes fewer than `fit` tokens: a briefing, and the latest whole turns. Only
 * the briefing's summary is a model's work. The goal, instructions, children, jobs and budget come from state. Null if
 * it cannot be made any smaller.
 */
export async function compact(
  clone: Clone,
  request: ModelRequest,
  { fit, refusal }: Extract<ModelResult, { type: "overflow" }>,
): Promise<JournalEvent | null> {
  const { state } = clone.journal;
  const sizeWith = (messages: Message[]) => tokensInRequest({ ...request, messages });
  const standing = await standingOf(clone, fit - sizeWith([]));
  const briefing = (view: object): Message =>
    userMessage(clone.prompts.render("compaction#briefing", { ...standing, ...view }));
  const free = fit - sizeWith([briefing({})]);
  if (free < LEAST_FREE) return null;

  const history = [...state.messages, ...pendingMessages(state)];
  const tell = (message: Message) => clone.prompts.render(`compaction#${message.role}`, flatten(message));
  const transcriptOf = (messages: Message[]) => messages.map(tell).join("\n");
  const { kept, from, isClipped } = latestTurns(history, free, clone.prompts.render("compaction#gap"), tell);
  const dropped = from === 0 ? history : history.slice(0, from);
  const digested = await digest(clone, "history", transcriptOf(dropped));
  if (typeof digested !== "string" && digested.type === "paused") return halt(clone, digested.pause);
  // A server that refuses this too has some other objection than size, and the history would be lost for nothing.
  if (typeof digested !== "string" && refusal !== null) return halt(clone, { reason: refusal });
  // With no summary to be had, the latest of what was dropped is better than nothing.
  const summary = typeof digested === "string" ? digested : transcriptOf(dropped.slice(1));

  const text = transcriptOf(isClipped ? history : dropped);
  const { path } = await clone.sandbox("attach", { name: `history-${state.count}.md`, text });
  const first = briefing({
    summary: clipToTokens(summary, Math.min(MOST_TOKENS.summary, free * SHARE.summary)),
    files: path.replace(/\d+\.md$/, "*.md"),
    instructions: standing.instructions.filter((told) => !kept.some((message) => textOf(message).includes(told))),
  });
  const [before, after] = [tokensInRequest(request), sizeWith([first, ...kept])];
  if (after >= Math.min(before, fit)) return null;
  clone.log({
    type: "compacted",
    msg: `compacted its conversation from about ${before} tokens to ${after}`,
    fields: { before, after },
  });
  return { type: "compacted", messages: [first, ...kept] };
}

async function standingOf(clone: Clone, tokens: number) {
  const { children, instructions: all } = clone.journal.state;
  const instructions = newest(all, tokens * SHARE.instructions);
  const isPartial = instructions.length < all.length;
  const older = isPartial && (await clone.sandbox("attach", { name: "instructions.md", text: all.join("\n\n") })).path;
  const named = (isWorking: boolean) =>
    [...children].flatMap(([name, report]) => ((report === null) === isWorking ? [name] : []));
  const jobs = await clone.sandbox("jobs", {});
  return {
    task: describeTask(clone),
    instructions,
    older,
    working: listNames(named(true), 100),
    ended: listNames(named(false), 100),
    reports: newest(
      [...children.values()].flatMap((report) => report ?? []),
      tokens * SHARE.reports,
    ),
    jobs: jobs.map(({ job, command }) => ({ job, command: oneLine(command, 80) })),
    budget: describeBudget(clone, await clone.swarm("budget", null)),
  };
}

function newest(texts: string[], tokens: number): string[] {
  let left = tokens;
  const from = texts.findLastIndex((text) => {
    left -= tokensInText(text);
    return left < 0;
  });
  return texts.slice(from + 1);
}

/**
 * What to keep of a history, which stands for its messages from `from` on. A turn is a reply with all that answered it,
 * so no result is parted from its call. The model has not seen the last turn's answers yet, so that turn is clipped
 * rather than dropped: its answers if that is enough, and otherwise all of it, as `tell` puts it in words.
 */
export function latestTurns(history: Message[], free: number, gap: string, tell: (message: Message) => string) {
  const starts = history.flatMap(({ role }, at) => (role === "assistant" ? [at] : []));
  let from = starts.pop() ?? 0;
  const last = history.slice(from);
  const [reply, ...answers] = last;
  const most = free * SHARE.lastTurn;
  if (reply?.role !== "assistant" || tokensInMessages(last) > most) {
    const clip = (text: string, tokens: number) => clipToTokens(text, tokens, `\n${gap}\n`);
    const each =
      (most - tokensInMessages(last.map((message, at) => (at === 0 ? message : withText(message, ""))))) /
      answers.length;
    const inWords = () => clip(last.map((message) => clip(tell(message), most / last.length)).join("\n"), most);
    const kept: Message[] =
      reply?.role === "assistant" && answers.length > 0 && each >= LEAST_RESULT
        ? [reply, ...answers.map((answer) => withText(answer, clip(textOf(answer), each)))]
        : [userMessage(inWords())];
    return { kept, from, isClipped: true };
  }
  let left = Math.min(MOST_TOKENS.turns, free * SHARE.turns) - tokensInMessages(last);
  for (const start of starts.reverse()) {
    left -= tokensInMessages(history.slice(start, from));
    if (left < 0) break;
    from = start;
  }
  return { kept: history.slice(from), from, isClipped: false };
}
