import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { call, finish, gate, installed, KEY, shell, statuses, test, until, using } from "@roslin/testkit";
import { expect } from "vitest";
import { repository } from "../repositories/repository.ts";

const table = async (lab, target = "test") => (await lab.json("results", target)).view.rows;
const ran = (lab) => lab.read("ran").split("\n").filter(Boolean).sort();

test("a sheet goes in and a table comes out, and no cell is run as code", async ({ lab }) => {
  const title = `=$(touch pwned) && \`touch pwned\` '\${{ vars.X }}`;
  lab.write(
    "tickets.csv",
    `\ufeffTickets;;\r\nKey; Title ;Status\r\nPROJECT-007-a1b2c3;${title};open\r\n8;"Two\r\nlines";new\r\n`,
  );
  const second = gate();
  const model = await lab.model({
    "triage-1": [shell('printf "%s|%s" "$ITEM_KEY" "$ITEM_TITLE"'), finish('{"label": "@bug", "score": -2}')],
    "triage-2": [() => second.opened.then(() => call("finish", { result: "No idea", failed: true }))],
  });
  const run = lab.launch(
    using(
      "price: {input: 1000, output: 0}",
      `clones:
  triage:
    each: {rows: tickets.csv, key: key}
    goal: Classify \${{ item.title }}
    result: {schema: {type: object, properties: {label: {type: string}, score: {type: number}}}}`,
    ),
  );
  await lab.reaches("succeeded", "test/PROJECT-007-a1b2c3");
  expect((await lab.roslin("results", "test")).stdout).toBe(
    `key,title,item.status,status,label,score,reason,usd,tokens,clone
PROJECT-007-a1b2c3,'${title},open,succeeded,'@bug,-2,,0.2,220,triage-1
8,"Two\nlines",new,running,,,,,0,triage-2\n`,
  );
  second.open();
  expect((await run.outcome).code).toBe(1);
  const [first, next] = model.turnsOf("triage-1");
  expect(first.news).toContain(`Classify ${title}`);
  expect(next.news).toContain(`PROJECT-007-a1b2c3|${title}`);
  expect(existsSync(lab.path("workspace/pwned"))).toBe(false);
  await lab.roslin("results", "test/triage", "--out", "out.jsonl");
  expect(readFileSync(lab.path("out.jsonl"), "utf8").trim().split("\n").map(JSON.parse)).toMatchObject([
    { title, score: -2 },
    { status: "failed" },
  ]);
  expect((await lab.roslin("results", "test/triag")).stderr).toContain('no list named "triag". It has: triage.');
});

const STAGES = (each) => `name: g
clones:
  fix:
    each: ${each}
    commands: ['echo "fix $ITEM_ID $ITEM_V" >> ran; [ "$ITEM_V" != bad ] && echo "did $ITEM_V"']
  review:
    each: {from: fix}
    commands: ['echo "review $ITEM_ID $RESULT" >> ran; [ ! -e "veto-$ITEM_ID" ]']`;

test("after rows are added, moved, changed and removed, only the new work runs", async ({ lab }) => {
  const goal = STAGES("{rows: rows.csv, key: id}");
  lab.write("workspace/rows.csv", "id,v\na,1\nb,1\nc,1\nd,bad");
  const first = await lab.run(goal);
  expect([first.code, first.clone("review-4").status, first.clone("review-3").status]).toEqual([
    1,
    "skipped",
    "succeeded",
  ]);
  lab.write("workspace/ran", "");
  lab.write("workspace/rows.csv", "v,id\n1,new\n2,d\n2,b\n1,a");
  const { code } = await lab.json("resume", "test", "--file", lab.write("goal.yaml", goal));
  expect([code, ran(lab)]).toEqual([
    0,
    ["fix b 2", "fix d 2", "fix new 1", "review b did 2", "review d did 2", "review new did 1"],
  ]);
  expect((await table(lab, "test/fix")).map(({ id, clone }) => `${id} ${clone}`)).toEqual([
    "new fix-5",
    "d fix-4",
    "b fix-2",
    "a fix-1",
  ]);
});

test.for(["{rows: rows.jsonl, key: id, only_new: yes}", "{from: plan, key: id, only_new: yes}"])(
  "only_new leaves out what has passed every stage, even once that run is removed: %s",
  { tags: "own-stack" },
  async (each, { lab }) => {
    await lab.client();
    const goal = `${STAGES(each)}\n  plan: {commands: [cat rows.jsonl]}`;
    const night = async (name, rows, text = goal) => {
      lab.write("workspace/ran", "");
      lab.write(
        "workspace/rows.jsonl",
        Object.entries(rows)
          .map(([id, v]) => JSON.stringify({ id, v }))
          .join("\n"),
      );
      const { code, stdout } = await lab.roslin(
        "run",
        lab.write("g.yaml", text),
        "--name",
        name,
        "--sandbox",
        lab.sandbox,
      );
      return { code, stdout, fixed: ran(lab).flatMap((line) => /^fix (\w+)/.exec(line)?.[1] ?? []) };
    };
    lab.write("workspace/veto-b", "");
    expect(await night("one", { a: 1, b: 1, c: 1 })).toMatchObject({ code: 1, fixed: ["a", "b", "c"] });
    await lab.roslin("rm", "one");
    rmSync(lab.path("workspace/veto-b"));
    expect(await night("two", { d: 1, a: 1, b: 1, c: 2 })).toMatchObject({ code: 0, fixed: ["b", "c", "d"] });
    expect(await night("three", { a: 1, d: 1 })).toMatchObject({
      code: 0,
      fixed: [],
      stdout: expect.stringContaining("nothing to do; 2 left out"),
    });
    expect((await night("four", { a: 1 }, goal.replace('"review ', '"check '))).fixed).toEqual(["a"]);
  },
);

test("a command's output is the list, whole and without its warnings", async ({ lab }) => {
  const long = "x".repeat(150_000);
  lab.write(
    "workspace/issues.json",
    JSON.stringify(
      [
        { n: 1, body: long },
        { n: 2, body: "short" },
      ],
      null,
      1,
    ),
  );
  for (const name of ["a", "b"]) lab.write(`workspace/src/${name}`, "");
  const { code, view, stderr } = await lab.run(`clones:
  issues: {commands: ["echo warning >&2; cat issues.json"]}
  fix: {each: {from: issues}, commands: ['printf %s "$ITEM_BODY" | wc -c | tr -d " "']}
  files: {commands: [ls src]}
  read: {each: {from: files}, commands: ['echo "$ITEM"']}
  nothing: {commands: ["true"]}
  idle: {each: {from: nothing}, commands: [exit 1]}
  later: {after: [idle, read], commands: [echo later]}`);
  expect(code, stderr).toBe(0);
  const results = Object.fromEntries(view.clones.map(({ name, result }) => [name, result?.slice(0, 9)]));
  expect(results).toMatchObject({ "fix-1": "150000", "fix-2": "5", "read-1": "a", "read-2": "b", later: "later" });
  expect([view.total, view.clones.length]).toEqual([8, 8]);
  expect((await lab.roslin("stop", "test/fix")).stderr).toContain(
    "fix is a list. Name one of its clones (fix-1, fix-2)",
  );
});

test("a planner whose result is no list is told so, and one that fails skips the list and its stages", async ({
  lab,
}) => {
  const model = await lab.model({
    plan: [finish('I found: ["a"]'), finish('[{"path": "a"}]'), finish('[{"file": "a"}, {"file": "${{ result }}"}]')],
    "fix-1": [finish()],
    "fix-2": [finish()],
    lost: [call("finish", { result: "No", failed: true })],
  });
  const { view } = await lab.run(`clones:
  plan: List the files
  fix: {each: {from: plan}, goal: "Fix \${{ item.file }}"}
  lost: g
  a: {each: {from: lost}, goal: g}
  b: {each: {from: a}, goal: g}
  c: {after: b, goal: g}`);
  const heard = model.turnsOf("plan").map(({ news }) => news);
  expect(heard).toEqual([
    expect.stringContaining("Each item is an object that has: file."),
    expect.stringContaining("JSON, among other text"),
    expect.stringContaining('No row has a field "file"'),
  ]);
  expect(model.turnsOf("fix-2")[0].news).toContain("Fix ${{ result }}");
  expect(statuses(view)).toEqual({
    plan: "succeeded",
    "fix-1": "succeeded",
    "fix-2": "succeeded",
    lost: "failed",
    a: "skipped",
    c: "skipped",
  });
});

test.for(["shared", "isolated"])("files with an `after` are read when it has ended: %s", async (mode, { lab }) => {
  lab.write("workspace/.keep", "");
  const { code, view, stderr } = await lab.run(`workspace: {mode: ${mode}}
clones:
  make: {commands: ['mkdir -p out/deep; touch out/b.md out/deep/a.md out/c.txt out/.d.md; echo x > lines; printf "n;m\\n1;2" > rows.csv']}
  glob: {after: make, each: {glob: "out/**/*.md"}, commands: ['test -e "$ITEM" && echo "$ITEM"']}
  lines: {after: make, each: {lines: lines}, commands: ['echo "$ITEM"']}
  rows: {after: make, each: {rows: rows.csv}, commands: ['echo "$ITEM_M"']}
  none: {after: make, each: {glob: "gone/*"}, commands: [exit 1]}`);
  expect(code, stderr).toBe(0);
  expect(view.clones.map(({ name, result }) => `${name} ${result}`).sort()).toEqual([
    "glob-1 out/b.md",
    "glob-2 out/deep/a.md",
    "lines-1 x",
    "make null",
    "rows-1 2",
  ]);
});

test("a list that a clone has linked to a file outside the sandbox is not read", async ({ lab, skip }) => {
  if (lab.sandbox === "host") skip("It needs a sandbox that isolates.");
  const secret = lab.write("private/notes", `${KEY}\nprivate`);
  lab.write("workspace/.keep", "");
  symlinkSync(secret, lab.path("workspace/list"));
  const { view, clone } = await lab.run(`clones:
  make: {commands: ["true"]}
  use: {after: make, each: {lines: list}, commands: ['echo "$ITEM"']}`);
  expect([view.status, view.clones.length, clone("use").reason]).toEqual(["failed", 2, "There is no file list."]);
});

test("a pattern that cannot be searched in full fails, and gives no shorter list", async ({ lab, skip }) => {
  if (lab.sandbox !== "bwrap") skip("It needs a sandbox whose user cannot read every folder.");
  const { clone } = await lab.run(`clones:
  make: {commands: ["mkdir -p out/shut; touch out/a out/shut/b; chmod 0 out/shut"]}
  use: {after: make, each: {glob: "out/**"}, commands: ["true"]}`);
  chmodSync(lab.path("workspace/out/shut"), 0o700);
  expect(clone("use")).toMatchObject({ status: "failed", reason: expect.stringContaining("a folder is unreadable") });
});

test("a list is recorded once, so a crash cannot change it", { tags: "own-stack" }, async ({ lab }) => {
  const run = lab.launch(`limits: {parallel: 1}
clones:
  make: {commands: ['printf "a\\nb\\n" > list']}
  use: {after: make, each: {lines: list}, commands: ['echo other > list; echo $ITEM >> ran; until [ -e go ]; do sleep 0.05; done']}`);
  await until(() => lab.read("ran") === "a\n");
  for (const { pid } of lab.processes("supervisor.js")) process.kill(pid, "SIGKILL");
  lab.write("workspace/go", "");
  expect([(await run.outcome).code, ran(lab)]).toEqual([0, ["a", "b"]]);
});

test("a row that changes while its clone works gives the same sandbox the new variables", async ({ lab }) => {
  const goal = (v) =>
    `clones: {a: {each: {items: [{id: 1, v: ${v}}], key: id}, commands: ['export X=1', 'echo $ITEM_V >> ran; [ $ITEM_V = new ] || ${lab.sleep}']}}`;
  const run = lab.launch(goal("old"));
  await until(() => lab.read("ran") === "old\n");
  await lab.roslin("resume", "test", "--file", lab.write("new.yaml", goal("new")));
  expect([(await run.outcome).code, lab.read("ran")]).toEqual([0, "old\nnew\n"]);
});

test("an item's stages share its branch, and the later one starts from the files of the earlier", async ({ lab }) => {
  const sh = repository(lab, { ".gitignore": "*.log\n", "plan.json": '[{"name": "a b"}, {"name": "c"}]' });
  const { code, stderr } = await lab.run(`workspace: {branch: "fix/\${{ item.name }}"}
clones:
  plan: {commands: [cat plan.json]}
  fix: {each: {from: plan}, commands: ['echo "$ITEM_NAME" | tee fixed > build.log']}
  review: {each: {from: fix}, commands: ['cat fixed build.log > reviewed']}`);
  expect(code, stderr).toBe(0);
  expect(sh("git branch --format='%(refname:short)'")).toBe("fix/a-b\nfix/c\nmain");
  expect(sh("git show fix/a-b:reviewed; git rev-list --count main..fix/c")).toBe("a b\na b\n2");
});

test("the lead gets a tally, the failures first, and every row in a file", async ({ lab }) => {
  const model = await lab.model(({ clone, step, news }) => {
    if (clone !== "lead") return call("finish", { result: "Too hard", failed: true });
    return step === 1 ? shell(`wc -l < ${/\S+\.jsonl/.exec(news)}; tail -n 1 ${/\S+\.jsonl/.exec(news)}`) : finish();
  });
  await lab.run(`workspace: {mode: isolated}
clones:
  fix: {count: 6, commands: ['[ $ITEM != 6 ] && touch file-$ITEM && seq 1000']}
goal: Sum up`);
  const [first, second] = model.turnsOf("lead").map(({ news }) => news);
  expect(first).toMatch(
    /fix: 1 failed, 5 succeeded.\n\nclone \| item .*\nfix-6 failed \| 6 \| {2}\| .*Too hard.*\nfix-1 succeeded \| 1 \| file-1 \| 1\\n2\\n/,
  );
  expect(second).toMatch(/6\n\{"clone":"fix-6","group":"fix","item":"6","status":"failed"/);
});

test("a model fans out with one call, and hears of a list that is too long before any clone starts", async ({
  lab,
}) => {
  lab.write("workspace/rows.csv", "name\nx\ny");
  const fanOut = (name, each, goal = "Do {item}") => call("clone", { name, each, goal, check: 'test -n "$ITEM"' });
  const model = await lab.model({
    lead: [
      fanOut("big", [..."abcde"]),
      fanOut("part", "rows.csv", "Do {item.nmae}"),
      fanOut("part", "rows.csv", "Do {item.name}"),
      fanOut("word", ["a", "b"]),
      call("wait", { for: ["part", "word"] }),
      finish(),
    ],
    "part-1": [call("write", { path: "x.txt", content: "" }), finish("wrote")],
    "part-2": [call("finish", { result: "No", failed: true })],
    "word-1": [finish()],
    "word-2": [({ news }) => finish(/Do \w/.exec(news)[0])],
  });
  const { code, view } = await lab.run("goal: g\nlimits: {clones: 4}");
  const heard = model.turnsOf("lead").map(({ news }) => news);
  expect([code, view.clones.length]).toEqual([0, 5]);
  expect(heard[1]).toContain("The list has 5 items, and the limit on clones allows only 4 more");
  expect(heard[2]).toContain('Did you mean "name"?');
  expect(model.turnsOf("part-2")[0].news).toContain("Do y");
  expect(heard.slice(3).join("\n")).toMatch(/part-2 failed.*x\.txt.*Do b/s);
  expect((await table(lab, "test/word")).map(({ item, result }) => [item, result])).toEqual([
    ["a", "done"],
    ["b", "Do b"],
  ]);
});

test("a sample shows its results and a forecast, and resume runs the rest", async ({ lab }) => {
  const answer = '{"kind": "bug", "urgency": 2, "summary": "It fails"}';
  const model = await lab.model(() => finish(answer));
  const goal = readFileSync(installed("configs", "goals", "triage.yaml"), "utf8");
  const file = lab.write("triage.yaml", using("price: {input: 1000, output: 0}", `${goal}limits: {usd: 3}`));
  const tickets = `TICKETS=${installed("configs", "data", "tickets.csv")}`;
  const { code, stdout } = await lab.roslin(
    "run",
    file,
    "--var",
    tickets,
    "--sample",
    "3",
    "--sandbox",
    lab.sandbox,
    "--limit",
    "parallel=1",
  );
  expect([code, model.turns.length]).toEqual([3, 3]);
  expect(stdout.match(/ticket-\d \(00\d\) +succeeded.*It fails/g)).toHaveLength(3);
  expect(stdout).toMatch(/forecast +the other 5 items should take \$0\.50 \(\$0\.25 to \$0\.77\) and \d+s \(/);
  expect([(await lab.roslin("resume", "triage", "--failed")).code, model.turns.length]).toEqual([3, 3]);
  expect((await lab.roslin("resume", "triage", "--sample", "4")).code).toBe(3);
  expect([model.turns.length, (await lab.roslin("resume", "triage")).code, model.turns.length]).toEqual([4, 0, 8]);
  expect((await table(lab, "triage")).map(({ id, urgency }) => [id, urgency])[6]).toEqual(["007", 2]);
});

test("a large list shows its progress and its failures, and not every line", { tags: "slow" }, async ({ lab }) => {
  const { stderr } = await lab.run("clones: {n: {count: 50, commands: ['echo noise; [ $ITEM != 7 ]']}}");
  expect(stderr).toMatch(/n-7 +│ ✗ failed/);
  expect(stderr).toMatch(/━+─+ \d+ of 50 items · 1 failed · \d+s left\n/);
  expect(stderr.split("\n").length).toBeLessThan(16);
});

test("a planner's list changes only when it is told by name, and answers with a list", async ({ lab }) => {
  await lab.model({
    plan: [finish('["a", "b"]'), finish("Understood."), finish('["c", "a", "b"]')],
    "fix-1": () => finish(),
    "fix-2": () => finish(),
  });
  await lab.run("clones:\n  plan: g\n  fix: {each: {from: plan}, commands: ['echo $ITEM >> ran']}");
  expect((await lab.json("tell", "test", "Hurry")).view.clones).toEqual(["fix-1", "fix-2"]);
  await lab.roslin("wait", "test");
  await lab.roslin("tell", "test/plan", "Add c");
  expect([(await lab.roslin("wait", "test")).code, ran(lab)]).toEqual([0, ["a", "b", "c"]]);
});

test("a list that git ignores is read as it was at the start, and a command can change an item's variable", async ({
  lab,
}) => {
  repository(lab, { ".gitignore": "*.csv\n", "rows.csv": "id\n7" });
  const { clone } = await lab.run(`workspace: {mode: isolated}
clones:
  first: {commands: ["true"]}
  use: {after: first, each: {rows: rows.csv}, commands: ['export ITEM_ID=x$ITEM_ID', 'echo $ITEM_ID']}`);
  expect(clone("use-1").result).toBe("x7");
});
