import { clipToTokens, listNames, oneLine, tokensInText } from "@roslin/base";
import {
  flatten,
  imagesOf,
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
import { type Clone, hasSmallModel, leaveFor, pauseClone } from "./clone.ts";
import { nextRequest } from "./next-request.ts";
import { isMostlyOutput, withoutOutput } from "./old-output.ts";
import { summarize, summarizeInPlace } from "./summarize.ts";

/** Shares of the tokens that are free. They leave room to work in, so that the next compaction is some way off. */
const SHARE = { instructions: 0.4, reports: 0.15, summary: 0.3, turns: 0.25, lastTurn: 0.6 };
const MAX_TOKENS = { summary: 3000, turns: 20_000 };
/** The room for the briefing and the latest turns, when the user asks for a compaction. */
const ON_REQUEST_TOKENS = 6000;
/** With less than this free, no work could be done. */
const MIN_FREE_TOKENS = 200;
/** Below this, a clipped result says nothing. */
const MIN_RESULT_TOKENS = 40;

/**
 * Replaces the conversation with one that takes fewer than `fit` tokens. The latest whole turns are kept. The earlier
 * ones lose their output if that is enough, and otherwise make way for a briefing. Only the briefing's summary is a
 * model's work: the goal, instructions, children, jobs and budget come from state. Null if it cannot be made smaller.
 */
export async function compact(
  clone: Clone,
  request: ModelRequest,
  { fit, refusal }: Extract<ModelResult, { type: "overflow" }>,
): Promise<JournalEvent | null> {
  const { state } = clone.journal;
  const sizeWith = (messages: Message[]) => tokensInRequest({ ...request, messages });
  const facts = await briefingFacts(clone, fit - sizeWith([]));
  const briefing = (view: object): Message =>
    userMessage(clone.prompts.render("compaction#briefing", { ...facts, ...view }));
  const free = fit - sizeWith([briefing({})]);
  if (free < MIN_FREE_TOKENS) return null;

  const history = [...state.messages, ...pendingMessages(state)];
  const toText = (message: Message) =>
    clone.prompts.render(`compaction#${message.role}`, flatten(message)) +
    (imagesOf(message).length > 0 ? `\n${clone.prompts.render("turns#image-dropped")}` : "");
  const transcriptOf = (messages: Message[]) => messages.map(toText).join("\n");
  const { kept, from, isClipped } = latestTurns(history, free, clone.prompts.render("compaction#gap"), toText);
  const dropped = from === 0 ? history : history.slice(0, from);
  const saveHistory = async () => {
    const text = transcriptOf(isClipped ? history : dropped);
    return (await clone.sandbox("attach", { name: `history-${state.count}.md`, text })).path;
  };
  const replaceWith = (messages: Message[], how = ""): JournalEvent | null => {
    const [before, after] = [tokensInRequest(request), sizeWith(messages)];
    if (after >= Math.min(before, fit)) return null;
    const msg = `compacted its conversation from about ${before} tokens to ${after}${how}`;
    clone.log({ type: "compacted", msg, fields: { before, after } });
    return { type: "compacted", messages };
  };

  const isRoutine = refusal === null && !hasSmallModel(clone);
  if (isRoutine && state.compaction === null && from > 0 && isMostlyOutput(dropped, free)) {
    const file = await saveHistory();
    const note = (isFirst: boolean) => clone.prompts.render("compaction#dropped", { file: isFirst && file });
    const pruned = replaceWith([...withoutOutput(dropped, note), ...kept], ", by dropping old output");
    if (pruned) return pruned;
  }

  // The last reply is not part of a request that has been answered, so it has to be among the turns that are kept.
  const mayContinue = isRoutine && !clone.assignment.spec.utilityModel && from > 0;
  const summarized =
    (mayContinue && (await summarizeInPlace(clone, request))) ||
    (await summarize(clone, "history", transcriptOf(dropped)));
  if (typeof summarized !== "string") {
    if (summarized.type === "paused" || summarized.type === "outage") return leaveFor(clone, summarized);
    // A server that refuses this too has some other objection than size, and the history would be lost for nothing.
    if (refusal !== null) return pauseClone(clone, { reason: refusal });
  }
  // If no summary can be made, a clipped transcript is better than nothing.
  const summary = typeof summarized === "string" ? summarized : transcriptOf(dropped.slice(1));

  const first = briefing({
    summary: clipToTokens(summary, Math.min(MAX_TOKENS.summary, free * SHARE.summary)),
    files: (await saveHistory()).replace(/\d+\.md$/, "*.md"),
    instructions: facts.instructions.filter((told) => !kept.some((message) => textOf(message).includes(told))),
  });
  return replaceWith([first, ...kept]);
}

/** Summarises or forgets a chat's conversation, as its user has asked. */
export async function compactOnRequest(clone: Clone): Promise<JournalEvent> {
  const { state } = clone.journal;
  if (state.compaction === "clear") {
    clone.log({ type: "compacted", msg: "cleared its conversation" });
    return { type: "cleared" };
  }
  const request = await nextRequest(clone);
  const fixed = tokensInRequest({ ...request, messages: [] });
  const fit = Math.min(clone.model?.room ?? 0, fixed + ON_REQUEST_TOKENS);
  const compacted =
    state.messages.length > 0 && (await compact(clone, request, { type: "overflow", fit, refusal: null }));
  if (compacted) return compacted;
  clone.log({ type: "compacted", msg: "its conversation is too short to compact" });
  return { type: "compacted", messages: [...state.messages, ...pendingMessages(state)] };
}

/** The parts of a briefing that come from state. */
async function briefingFacts(clone: Clone, tokens: number) {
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
 * Chooses what to keep of a history: `kept` replaces the messages from index `from` on. A turn is a reply with all that
 * answered it, so no result is parted from its call. The model has not seen the last turn's results yet, so that turn
 * is clipped and never dropped. If clipping its results is not enough, `toText` turns all of it into one clipped text.
 */
export function latestTurns(history: Message[], free: number, gap: string, toText: (message: Message) => string) {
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
    const asText = () => clip(last.map((message) => clip(toText(message), most / last.length)).join("\n"), most);
    const kept: Message[] =
      reply?.role === "assistant" && answers.length > 0 && each >= MIN_RESULT_TOKENS
        ? [reply, ...answers.map((answer) => withText(answer, clip(textOf(answer), each)))]
        : [userMessage(asText())];
    return { kept, from, isClipped: true };
  }
  let left = Math.min(MAX_TOKENS.turns, free * SHARE.turns) - tokensInMessages(last);
  for (const start of starts.reverse()) {
    left -= tokensInMessages(history.slice(start, from));
    if (left < 0) break;
    from = start;
  }
  return { kept: history.slice(from), from, isClipped: false };
}
