import { readFileSync } from "node:fs";
import { call, finish, gate, shell, test, using } from "@roslin/testkit";
import { expect } from "vitest";

const RACE =
  "goal: Write the answer\ncheck: test -s answer\nrace: {count: 3, judge: 'Prefer: the neatest'}\nlimits: {attempts: 1";

/** Racers write their `answers`. The judge chooses the first of `wanted` whose diff it is shown. */
function script(answers, wanted, wait = () => {}) {
  return async ({ clone, step, tools, news }) => {
    if (!tools.includes("choose")) {
      await wait(clone);
      return [shell(`printf '${answers[clone.at(-1) - 1]}' > answer`), finish(`by ${step}`), finish()][step - 1];
    }
    const shown = news.split(/<candidate-\w+ /).slice(1);
    const winner = wanted.map((word) => shown.findIndex((each) => each.includes(`+${word}`)) + 1).find(Boolean);
    return winner ? call("choose", { winner, reasons: "It is neat." }) : { text: "They are all fine." };
  };
}

const judgings = (model) => model.turns.filter(({ tools }) => tools.includes("choose"));

test("every racer finishes, and the one that the judge chooses among those that passed is merged", async ({ lab }) => {
  const slow = gate();
  const model = await lab.model(script(["plain", "", "neat"], ["neat"], (clone) => clone === "lead-3" && slow.opened));
  const run = lab.launch(`${RACE}}`);
  expect((await lab.reaches("waiting", "test/lead-1")).clones[0].reason).toBe("for its race to be judged");
  slow.open();
  const { code, view } = await run.outcome;
  expect([code, lab.read("answer"), view.tokens.output]).toEqual([0, "neat", 70]);
  expect(view.clones).toMatchObject([
    { status: "stopped", reason: "lead-3 won the race" },
    { status: "failed" },
    { status: "succeeded", checked: true, judgement: expect.stringMatching(/^It is neat.*\d is lead-3/) },
  ]);
  const [{ system, news }, ...more] = judgings(model);
  expect([system, more]).toEqual([expect.stringMatching(/Write the answer.*Prefer: the neatest/s), []]);
  expect(news.match(/result: by 2/g)).toHaveLength(2);
  expect(news).not.toContain("lead-");
  expect(readFileSync(view.report, "utf8")).toMatch(/lead-3 won its race. It is neat.*class="card result">by 2</);
});

test("if the chosen one fails in the merge queue, the one that is left needs no judge", async ({ lab }) => {
  const model = await lab.model(script(["plain", "", "neat"], ["neat"]));
  const { code, view } = await lab.run(`workspace: {check: "! grep -s neat answer"}\n${RACE}}`);
  expect([code, lab.read("answer"), judgings(model).length]).toEqual([0, "plain", 1]);
  expect(view.clones).toMatchObject([{ status: "succeeded", judgement: null }, {}, { status: "failed" }]);
});

test("the judge is held to the budget, and one that cannot choose says so", async ({ lab }) => {
  const answer = script(["a", "b", "c"], []);
  const model = await lab.model(async (turn) => {
    const isLast = model.turns.length === 6;
    return { ...(await answer(turn)), usage: { input: isLast ? 99_900 : 1, output: 1 } };
  });
  const paused = await lab.run(using("max_output: 100", `${RACE}, tokens: 100000}`));
  expect([paused.code, judgings(model)]).toEqual([3, []]);
  const { code, stdout } = await lab.roslin("resume", "test", "--limit", "tokens=200000");
  expect([code, lab.read("answer"), judgings(model).length]).toEqual([0, "a", 3]);
  expect(stdout).toContain("lead-1 won its race. The judge made no choice");
});

test("the judge sees only a racer's own work, and waits for none that is out of steps", async ({ lab }) => {
  const racing = script(["plain", "neat"], ["neat"]);
  const model = await lab.model((turn) => {
    if (turn.clone === "other") return [shell("touch unrelated"), finish()][turn.step - 1];
    return turn.clone === "r-3" ? shell(`echo ${turn.step}`) : racing(turn);
  });
  const race = "{goal: g, check: test -s answer, race: {count: 3, judge: the neatest}}";
  const { code, clone } = await lab.run(`limits: {parallel: 1, steps: 3}\nclones: {other: g, r: ${race}}`);
  expect([code, clone("r-3").status, lab.read("answer")]).toEqual([0, "stopped", "neat"]);
  expect(judgings(model)[0].news).not.toContain("unrelated");
});
