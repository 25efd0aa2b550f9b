import { listNames } from "@roslin/base";
import * as z from "zod/mini";
import { workingChildren } from "../children.ts";
import { done, intend } from "../clone.ts";
import { readMail } from "../mail.ts";
import { describeNews } from "../reports.ts";
import { owedAnswers, waitOrPark } from "../waiting.ts";
import { defineTool } from "./tool.ts";

/** A job may be a server that never ends, so a wait for one returns after this long to ask the model again. */
const JOB_WAIT_SECONDS = 600;

export const wait = defineTool({
  name: "wait",
  input: z.object({ for: z.optional(z.array(z.string())), seconds: z.optional(z.number()) }),
  offered: ({ assignment }, argument) => argument !== "for" || assignment.maySpawn,
  async run(clone, { for: typed = [], seconds }) {
    const { prompts } = clone;
    const { state } = clone.journal;
    const children = [...state.children.keys()];
    // The name of a `clone` call with `each` stands for all its clones.
    const named = typed.flatMap((name) => {
      const members = state.children.has(name) ? [] : children.filter((child) => child.replace(/-\d+$/, "") === name);
      return members.length > 0 ? members : name;
    });
    const stranger = named.find((name) => !state.children.has(name));
    if (stranger !== undefined)
      return done(prompts.render("tools/wait#stranger", { name: stranger, children: listNames(children) }));

    const awaited = workingChildren(clone).filter((name) => named.length === 0 || named.includes(name));
    const isNew = state.intent === null;
    const { atMs } = intend(clone);
    if (isNew) clone.log({ type: "waiting", msg: `waiting for ${listNames(awaited, 8) || "news"}` });
    // Asked before the mail is read: a job that is not in this list has had its end posted already.
    const hasJobs = awaited.length === 0 && named.length === 0 && (await clone.sandbox("jobs", {})).length > 0;
    const mail = await readMail(clone);
    if (mail) return mail;

    const waitSeconds = seconds ?? (hasJobs ? JOB_WAIT_SECONDS : null);
    const wakeAtMs = waitSeconds === null ? null : atMs + waitSeconds * 1000;
    const isOverdue = wakeAtMs !== null && clone.now() >= wakeAtMs;
    const hasNews = state.notes.some(({ kind }) => kind !== "remark" && (kind !== "outcome" || awaited.length === 0));
    const allHaveReported = awaited.length === 0 && (named.length > 0 || (children.length > 0 && wakeAtMs === null));
    if (!hasNews && !isOverdue && !allHaveReported) {
      const owed = wakeAtMs === null && (await owedAnswers(clone));
      return owed ? done(owed) : waitOrPark(clone, wakeAtMs);
    }

    const news = await describeNews(clone);
    const section = hasNews ? "news" : isOverdue ? "overdue" : "reported";
    const waited =
      state.notes.some(({ kind }) => kind === "outcome" || kind === "job") || (isOverdue && Number(waitSeconds) >= 1);
    return done(prompts.render(`tools/wait#${section}`, { news, working: listNames(workingChildren(clone)) }), {
      kind: "woke",
      waited,
    });
  },
});
