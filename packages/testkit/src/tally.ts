import type { Reporter, TestModule } from "vitest/node";

/** Prints the counts as one plain line. Vitest's own summary counts the tests that a filter left out as skipped. */
export default class Tally implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    const results = modules.flatMap((module) => [...module.children.allTests()].map((test) => test.result()));
    const count = (state: string) => results.filter((each) => each.state === state).length;
    // A test that skips itself gives a reason.
    const skipped = results.filter((each) => each.state === "skipped" && each.note).length;
    const unselected = count("skipped") - skipped;
    if (unselected > 0) console.log(`${unselected} tests were not selected`);
    console.log(`${count("passed")} passed, ${count("failed")} failed, ${skipped} skipped`);
  }
}
