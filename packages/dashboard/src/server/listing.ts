import {
  hasCode,
  hasEnded,
  type Observation,
  openQuestions,
  plural,
  type QuestionView,
  questionInBrief,
  type SwarmSummary,
} from "@roslin/client";
import type { Asked, HomeFrame, ListedSwarm, Mark } from "../api.ts";

/** After this long, a failed swarm keeps its mark but is no longer put first, or old ones would bury those at work. */
const RECENT_MS = 7 * 24 * 3_600_000;

type Observe = (swarm: string) => Promise<Pick<Observation, "state">>;

/** Marks the swarms that need a user, puts those first, and gathers their questions. `summaries` are newest first. */
export async function listSwarms(
  summaries: SwarmSummary[],
  observe: Observe,
  nowMs: number,
): Promise<Pick<HomeFrame, "swarms" | "inbox">> {
  const swarms: ListedSwarm[] = [];
  const inbox: Asked[] = [];
  for (const summary of summaries) {
    const { failures, failure } = summary;
    const questions = await questionsOf(summary, observe);
    inbox.push(...questions.map((question) => ({ swarm: summary.swarm, question })));
    const [first] = questions;
    const marks: Mark[] = [];
    if (first) marks.push(markOf("question", `${first.clone} ${questionInBrief(first)}`, questions.length));
    if (failures > 0 || summary.status === "failed")
      marks.push(markOf("failure", failure ?? "its clones were skipped", failures));
    swarms.push({ ...summary, marks });
  }
  return { swarms: swarms.sort((a, b) => rankOf(a, nowMs) - rankOf(b, nowMs)), inbox };
}

async function questionsOf({ swarm, answer }: SwarmSummary, observe: Observe): Promise<QuestionView[]> {
  try {
    return answer === null ? [] : openQuestions((await observe(swarm)).state);
  } catch (error) {
    // One swarm that is damaged, or has just been removed, must not take the whole list with it.
    if (hasCode(error, "not_found") || hasCode(error, "corrupt")) return [];
    throw error;
  }
}

function markOf(kind: Mark["kind"], text: string, count: number): Mark {
  return { kind, text: count > 1 ? `${text} (and ${plural(count - 1, "other")})` : text };
}

function rankOf({ marks: [mark], status, ended, created, chat }: ListedSwarm, nowMs: number): number {
  if (mark?.kind === "question") return 0;
  if (hasEnded(status)) return mark && nowMs - Date.parse(ended ?? created) < RECENT_MS ? 2 : 4;
  // A chat is paused whenever nobody is in it.
  return mark ? 1 : chat && status === "paused" ? 4 : 3;
}
