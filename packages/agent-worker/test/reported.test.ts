import { addSpending, NOTHING_SPENT } from "@roslin/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ReportedSpending } from "../src/agent/reported.ts";

test("running totals are charged once, whenever they are taken and however often the session is resumed", () => {
  const report = fc.record({ cents: fc.nat(500), input: fc.nat(1e5), output: fc.nat(1e4), isResumed: fc.boolean() });
  const check = (reports) => {
    let [spending, charged] = [new ReportedSpending(), NOTHING_SPENT];
    const totals = { usd: 0, inputTokens: 0, outputTokens: 0 };
    for (const { cents, input, output, isResumed } of reports) {
      totals.usd += cents / 128;
      totals.inputTokens += input;
      totals.outputTokens += output;
      spending.add({ usd: totals.usd });
      spending.add({ tokens: totals });
      spending.add({ usd: Number.NaN, tokens: { inputTokens: -1, outputTokens: "many" } });
      charged = addSpending(charged, spending.take());
      if (!isResumed) continue;
      spending = new ReportedSpending();
      spending.resume(charged);
    }
    expect(charged).toMatchObject({
      usd: totals.usd,
      tokens: { input: totals.inputTokens, output: totals.outputTokens },
    });
  };
  fc.assert(fc.property(fc.array(report), check));
});
