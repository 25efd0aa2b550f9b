import {
  clipToTokens,
  type JournalEvent,
  listNames,
  type Message,
  type ModelRequest,
  oneLine,
  pendingMessages,
  tokensInMessages,
  tokensInRequest,
  tokensInText,
} from "@roslin/protocol";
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
export async function compact(clone: Clone, request: ModelRequest, fit: number): Promise<JournalEvent | null> {
  const { state } = clone.journal;
  const sizeWith = (messages: Message[]) => tokensInRequest({ ...request, messages });
  const standing = await standingOf(clone, fit - sizeWith([]));
  const briefing = (view: object): Message => ({
    role: "user",
    text: clone.voice.say("compaction#briefing", { ...standing, ...view }),
  });
  const free = fit - sizeWith([briefing({})]);
  if (free < LEAST_FREE) return null;

  const history = [...state.messages, ...pendingMessages(state)];
  const { kept, isClipped } = latestTurns(history, free, clone.voice.say("compaction#gap"));
  const dropped = history.slice(0, history.length - kept.length);
  const digested = await digest(clone, "history", transcriptOf(clone, dropped));
  if (typeof digested !== "string" && digested.type === "paused") return halt(clone, digested.pause);
  // With no summary to be had, the latest of what was dropped is better than nothing.
  const summary = typeof digested === "string" ? digested : transcriptOf(clone, dropped.slice(1));

  const text = transcriptOf(clone, isClipped ? history : dropped);
  const { path } = await clone.sandbox("attach", { name: `history-${state.count}.md`, text });
  const first = briefing({
    summary: clipToTokens(summary, Math.min(MOST_TOKENS.summary, free * SHARE.summary)),
    files: path.replace(/\d+\.md$/, "*.md"),
    instructions: standing.instructions.filter((told) => !kept.some((message) => message.text.includes(told))),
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
    budget: describeBudget(clone, await clone.budget()),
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
 * The turns to keep. A turn is a reply with all that answered it, so no result is
 * parted from its call. The model has not seen the last turn's results yet, so they are clipped rather than dropped.
 */
export function latestTurns(history: Message[], free: number, gap: string) {
  const starts = history.flatMap(({ role }, at) => (role === "assistant" ? [at] : []));
  let from = starts.pop() ?? history.length;
  const last = history.slice(from);
  const [reply, ...answers] = last;
  if (reply && tokensInMessages(last) > free * SHARE.lastTurn) {
    const frames = tokensInMessages([reply, ...answers.map((answer) => ({ ...answer, text: "" }))]);
    const each = (free * SHARE.lastTurn - frames) / answers.length;
    if (!(each >= LEAST_RESULT && answers.length > 0)) return { kept: [], isClipped: false };
    const kept = [
      reply,
      ...answers.map((answer) => ({ ...answer, text: clipToTokens(answer.text, each, `\n${gap}\n`) })),
    ];
    return { kept, isClipped: true };
  }
  let left = Math.min(MOST_TOKENS.turns, free * SHARE.turns) - tokensInMessages(last);
  for (const start of starts.reverse()) {
    left -= tokensInMessages(history.slice(start, from));
    if (left < 0) break;
    from = start;
  }
  return { kept: history.slice(from), isClipped: false };
}

function transcriptOf({ voice }: Clone, messages: Message[]): string {
  return messages.map((message) => voice.say(`compaction#${message.role}`, message)).join("\n");
}
