import { Redactor, RoslinError } from "@roslin/client";
import { expect, test } from "vitest";
import { Background } from "../src/background.ts";
import { MAX_RESULT_CHARS, PAGE_CHARS, pageOf } from "../src/page.ts";
import { describeStatus } from "../src/status.ts";

test.for(["a line\n", "😀", "x"])("the pages of a long text of %j are bounded, and add up to it", (part) => {
  const text = `-${part.repeat(40_000)}`;
  let whole = "";
  for (let offset = 0; offset !== undefined; ) {
    const [, page, next] = /^(.*?)(?:\n\[[^\n]* offset: (\d+)\])?$/s.exec(pageOf(text, offset));
    expect([page.length <= PAGE_CHARS, page.isWellFormed()]).toEqual([true, true]);
    whole += page;
    offset = next && Number(next);
  }
  expect(whole).toBe(text);
});

test("the status of a large swarm is bounded, shows its failures first, and cuts no secret in half", () => {
  const secret = "sk-0123456789abcdef";
  const clone = (name, status, result) => ({
    name,
    parent: null,
    status,
    reason: null,
    item: null,
    result,
    checked: true,
    steps: 1,
  });
  const clones = Array.from({ length: 5000 }, (_, at) =>
    clone(`c-${at}`, "succeeded", `${"x".repeat(292)}${secret}${"y".repeat(99)}`),
  );
  const questions = clones.map(({ name }, number) => ({
    number,
    clone: name,
    kind: "question",
    text: "?".repeat(9000),
  }));
  const view = {
    swarm: "s",
    status: "running",
    seconds: 1,
    questions,
    clones: [...clones, clone("lead", "failed", "\n".repeat(1e5))],
  };
  const status = describeStatus(
    { view, resultOwner: "lead", branch: null },
    { redactor: new Redactor([secret]), canApprove: false },
  );
  expect(JSON.stringify(status).length).toBeLessThan(MAX_RESULT_CHARS);
  expect(JSON.stringify(status)).not.toContain("sk-0");
  expect(status.clones[0].name).toBe("lead");
  expect(status.left_out.join()).toMatch(/\d+ more clones.*\d+ more questions.*s\/CLONE/);
});

test.for([
  [null, "s"],
  ["builder", "s/builder"],
])("the status at a limit that %s has set says how to raise it", ([owner, target]) => {
  const view = { swarm: "s", status: "paused", seconds: 1, questions: [], clones: [] };
  const limit = { owner, key: "time", suggested: "1h30m" };
  const { next } = describeStatus({ view, limit }, { redactor: new Redactor([]), canApprove: false });
  expect(next).toContain(`target "${target}" and limit {"time": "1h30m"}`);
});

test("a slow start returns its name, and the next call hears of its failure, once", async () => {
  const background = new Background(0);
  let fail = (_error) => {};
  const start = new Promise((_, reject) => {
    fail = reject;
  });
  expect(await background.run("slow", start, true)).toMatchObject({ swarm: "slow", status: "pending" });
  expect([background.isStarting("slow"), await background.settled("other")]).toEqual([true, true]);
  fail(new RoslinError("setup", "There is no such image."));
  await background.settled("slow");
  expect(background.isStarting("slow")).toBe(false);
  expect(() => background.throwIfFailed("slow")).toThrow("There is no such image.");
  expect(() => background.throwIfFailed("slow")).not.toThrow();
});
