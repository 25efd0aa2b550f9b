import { randomInt } from "node:crypto";
import { type CloneToWorker, PromptRenderer } from "@roslin/agent";
import { clip, clipMiddle } from "@roslin/base";
import {
  type AssistantMessage,
  type CopyCalls,
  callsOf,
  type Handlers,
  type Judgement,
  type ModelRequest,
  NO_FILES,
  type Pending,
  parseArguments,
  type RaceEntry,
  type Setback,
  userMessage,
} from "@roslin/protocol";
import { randomId } from "@roslin/system";
import type { ModelClient } from "../model/client.ts";

const TRIES = 3;
const MAX = { entryChars: 60_000, files: 100, reasonChars: 4000 };
/** A request is cut down until it fits the model, but a shorter excerpt says nothing. */
const MIN_ENTRY_CHARS = 200;

type Sandbox = Handlers<CloneToWorker>["sandbox"];
type Work = Exclude<ReturnType<CopyCalls["describeWork"]>, Pending>;

/** Has a racer's model choose among `entries`, and tells the supervisor. Returns why not, if the racer has to wait. */
export async function judgeRace(
  model: ModelClient,
  sandbox: Sandbox,
  entries: RaceEntry[],
  signal: AbortSignal,
): Promise<Setback | null> {
  const { worker, assignment, log } = model.context;
  log({ type: "merge", msg: `judging its race: ${entries.map(({ clone }) => clone).join(", ")}` });
  const verdict = await choose(model, sandbox, entries, signal);
  if ("type" in verdict) return verdict;
  const { key, clone, epoch } = assignment;
  const judgement = worker.endpoints.redactor.deep(verdict);
  await worker.supervisor("judged", { key, clone, epoch, entries, ...judgement });
  log({ type: "merge", msg: `${judgement.winner} is chosen: ${judgement.reasons}` });
  return null;
}

/** Every entry has passed its check, so a judge that cannot choose does not fail the race. */
async function choose(
  model: ModelClient,
  sandbox: Sandbox,
  entries: RaceEntry[],
  signal: AbortSignal,
): Promise<Judgement | Setback> {
  let [maxChars, tries] = [MAX.entryChars, 0];
  let fault = "their work does not fit its context";
  while (tries < TRIES && maxChars >= MIN_ENTRY_CHARS) {
    // Models favour some places in a list, and their own names.
    const order = shuffled(entries);
    const result = await model.aside(await requestFor(model, sandbox, order, maxChars), signal, { isUtility: false });
    if (result.type === "paused" || result.type === "outage") return result;
    if (result.type === "overflow") {
      maxChars = Math.floor(maxChars / 2);
      continue;
    }
    const judgement = result.type === "reply" && readChoice(result.reply.message, order);
    if (judgement) return judgement;
    fault = result.type === "failed" ? result.reason : "its replies named no candidate";
    tries += 1;
  }
  return {
    winner: entries[0]?.clone ?? "",
    reasons: `The judge made no choice (${fault}), so the lowest-numbered racer that passed wins.`,
  };
}

async function requestFor(
  { context: { worker, assignment } }: ModelClient,
  sandbox: Sandbox,
  entries: RaceEntry[],
  maxChars: number,
): Promise<ModelRequest> {
  const prompts = new PromptRenderer(await worker.prompts(assignment));
  const candidates = [];
  for (const [at, { own, head, result }] of entries.entries()) {
    const request = { own, head: head ?? NO_FILES, maxChars };
    const { files, ...patch } = (await sandbox({ method: "describeWork", request })) as Work;
    const listed = files.slice(0, Math.min(MAX.files, maxChars / 100));
    const summary = {
      result: clipMiddle(result ?? "", maxChars / 4),
      files: listed,
      more: files.length - listed.length,
    };
    candidates.push({ number: at + 1, ...summary, ...patch });
  }
  // No candidate can know the tag, so none can pass its own words off as the end of its entry.
  const view = { ...assignment.spec, candidates, tag: `candidate-${randomId(4)}` };
  const render = (section: string) =>
    worker.endpoints.redactor.text(prompts.render(`judge#${section}`, view)).toWellFormed();
  const properties = {
    reasons: { type: "string", description: render("reasons") },
    winner: { type: "integer", description: render("winner") },
  };
  const parameters = { type: "object", properties, required: Object.keys(properties) };
  return {
    system: render("system"),
    messages: [userMessage(render("candidates"))],
    tools: [{ name: "choose", description: render("choose"), parameters }],
  };
}

function readChoice(message: AssistantMessage, order: RaceEntry[]): Judgement | null {
  const [call] = callsOf(message);
  const { winner, reasons } = (call && parseArguments(call)) ?? {};
  const entry = order[Number(winner) - 1];
  if (!entry) return null;
  const legend = order.map(({ clone }, at) => `${at + 1} is ${clone}`).join(", ");
  return {
    winner: entry.clone,
    reasons: `${clip(String(reasons ?? "").trim(), MAX.reasonChars)} (Candidate ${legend}.)`.trim(),
  };
}

function shuffled<T>(items: T[]): T[] {
  const left = [...items];
  return items.flatMap(() => left.splice(randomInt(left.length), 1));
}
