import { parseTarget, type QuestionView, unlessAborted } from "@roslin/client";
import * as z from "zod";
import { underWay } from "../background.ts";
import { describeStatus } from "../status.ts";
import { defineTool, targetArg } from "../tool.ts";

/** Clients usually give up on a call after a minute. */
const DEFAULT_SECONDS = 25;
const MAX_SECONDS = 600;

export const wait = defineTool({
  name: "wait",
  description:
    "Wait until a swarm or clone ends, pauses or asks something, or until the timeout. It returns what `ps` does, with what to do `next`. If the swarm is still running, call it again.",
  input: () =>
    z.strictObject({
      target: targetArg(),
      timeout: z
        .number()
        .min(0)
        .max(MAX_SECONDS)
        .optional()
        .describe(`In seconds. Default: ${DEFAULT_SECONDS}. Many clients give up after 60`),
    }),
  effect: "reads",
  async run({ target, timeout = DEFAULT_SECONDS }, { roslin, background, shownQuestions, signal, open }) {
    const over = new AbortController();
    const stop = () => over.abort();
    const timer = setTimeout(stop, timeout * 1000);
    signal.addEventListener("abort", stop);
    try {
      const { swarm: typed } = parseTarget(target);
      if (!(await unlessAborted(background.settled(typed), over.signal))) return underWay(typed);
      const swarm = await open(target);
      const canApprove = roslin.policy.has("approve");
      const idOf = ({ number }: QuestionView) => `${swarm.name}/${number}`;
      // A request that is the user's to approve ends one wait. The next waits for the user.
      const isNews = (question: QuestionView) =>
        question.kind === "question" || canApprove || !shownQuestions.has(idOf(question));
      const report = await swarm.wait(isNews, over.signal);
      if (!signal.aborted) for (const question of report.view.questions) shownQuestions.add(idOf(question));
      return describeStatus(report, { redactor: swarm.redactor, canApprove });
    } finally {
      clearTimeout(timer);
    }
  },
});
