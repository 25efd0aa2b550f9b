import { sleep, tokensInText } from "@roslin/base";
import { type Lab, PromptCache, type Reply } from "@roslin/testkit/cluster";
import { type Job, prose, type Step } from "./jobs.ts";

const MODEL = "anthropic/claude-sonnet-5-5";
/** That model's published prices, in dollars for a million tokens. */
const PRICE = { input: 2, written: 2.5, writtenForHour: 4, cached: 0.1, output: 10 };
/** A first reply takes this long to begin, in real time, so that clones that start together overlap. */
const FIRST_REPLY_MS = 1000;
const SUMMARY_TOKENS = 1300;

/** In dollars. */
export interface Bill {
  billed: number;
  floor: number;
  uncached: number;
  /** The part of each of those that is for replies. */
  output: number;
}

function inputCost({
  input,
  cached = 0,
  written = 0,
  writtenForHour = 0,
}: Partial<NonNullable<Reply["usage"]>> & { input: number }) {
  const writes = (written - writtenForHour) * PRICE.written + writtenForHour * PRICE.writtenForHour;
  return ((input - cached - written) * PRICE.input + cached * PRICE.cached + writes) / 1e6;
}

/** Runs a job against a server that bills as Anthropic does. Returns the bill of each clone. */
export async function billJob(lab: Lab, job: Job): Promise<Map<string, Bill>> {
  const cache = new PromptCache();
  const bills = new Map<string, Bill>();
  const steps = new Map<string, number>();
  await lab.model(async (turn) => {
    const { clone, news } = turn;
    const isSummary = news.includes("replaced with notes") || turn.tools.length === 0;
    const step = (steps.get(clone) ?? 0) + Number(!isSummary);
    steps.set(clone, step);
    const reply: Step = isSummary ? { text: prose(`notes at ${step}`, SUMMARY_TOKENS) } : job.reply(turn, step);
    const output = tokensInText((reply.text ?? "") + JSON.stringify(reply.calls ?? ""));
    const { usage, floor, store } = cache.bill(turn);
    if (step === 1) await sleep(FIRST_REPLY_MS);
    store();
    cache.nowMs += (reply.seconds ?? 0) * 1000;

    const bill = bills.get(clone) ?? { billed: 0, floor: 0, uncached: 0, output: 0 };
    const replyCost = (output * PRICE.output) / 1e6;
    bills.set(clone, {
      billed: bill.billed + inputCost(usage) + replyCost,
      floor: bill.floor + inputCost(floor) + replyCost,
      uncached: bill.uncached + inputCost({ input: usage.input }) + replyCost,
      output: bill.output + replyCost,
    });
    return { ...reply, usage: { ...usage, output } };
  }, "anthropic");

  for (const [path, text] of Object.entries(job.files ?? {})) lab.write(path, text);
  const { code, view, stderr } = await lab.run(`model: ${MODEL}\nmemory: off\n${job.goal}`);
  if (code !== 0) throw new Error(`${job.name} did not succeed:\n${stderr.slice(-2000)}`);
  const compactions = stderr.split("compacted its conversation").length - 1;
  if (compactions !== (job.compactions ?? 0)) throw new Error(`${job.name} had ${compactions} compactions.`);
  const { billed } = total([...bills.values()]);
  if (Math.abs((view.usd ?? 0) - billed) > 1e-4)
    throw new Error(`Roslin counted $${view.usd} of a bill of $${billed}.`);
  return bills;
}

export function total(bills: Bill[]): Bill {
  const sum = (key: keyof Bill) => bills.reduce((amount, bill) => amount + bill[key], 0);
  return { billed: sum("billed"), floor: sum("floor"), uncached: sum("uncached"), output: sum("output") };
}
