import { Lab } from "@roslin/testkit/cluster";
import { type Bill, billJob, total } from "./bill.ts";
import { JOBS } from "./jobs.ts";

/** Prints what each job costs, beside the floor and the cost with no caching. */
export async function printCosts(): Promise<void> {
  console.log("| job | no caching | floor | Roslin | over the floor | input alone, over its floor |");
  console.log(`|${"---|".repeat(6)}`);
  for (const job of Object.values(JOBS)) {
    const lab = new Lab("bwrap");
    const bills = await billJob(lab, job).finally(() => lab.close());
    printRow(job.name, total([...bills.values()]));
    const lead = bills.get("lead");
    if (lead && bills.size > 1) printRow("The same, without the lead's clones", lead);
  }
}

function printRow(name: string, { billed, floor, uncached, output }: Bill): void {
  const dollars = [uncached, floor, billed].map((usd) => `$${usd.toFixed(2)}`);
  const ratios = [billed / floor, (billed - output) / (floor - output)].map((ratio) => ratio.toFixed(2));
  console.log(`| ${[name, ...dollars, ...ratios].join(" | ")} |`);
}
