// Stores a home and an export in the present format, under tests/fixtures/. Every later version has to open them.
import { existsSync, mkdirSync } from "node:fs";
import { STORAGE_VERSION } from "@roslin/protocol";
import { installed, runProgram } from "@roslin/system";
import { call, finish, Lab, shell, together, until } from "@roslin/testkit/cluster";

const COUNTER = `import { defineTool } from "roslin";
export default defineTool({ name: "count", description: "Counts", state: { n: 0 }, run: (_, { state }) => "n=" + ++state.n });`;

const FINISHED = `
clones:
  maker: {each: [a, b], commands: ['echo "$ITEM" > "$ITEM"'], check: 'test -s "$ITEM"'}
  breaker: {commands: [exit 7], optional: true}`;

const ASKING = `
name: paint
workspace: {path: shed, mode: isolated}
tools: [./counter.ts]
goal: Ask which colour, and write it down
check: test -s colour`;

const SCRIPT = {
  lead: [
    together(
      call("count"),
      call("remember", { text: "The brushes are under the stairs" }),
      call("clone", { name: "sander", goal: "Sand the door" }),
    ),
    call("wait"),
    shell("echo primed > door"),
    call("ask", { to: "user", text: "Which colour?" }),
  ],
  sander: [shell("echo sanded > floor"), finish("It is smooth")],
};

const folder = installed("tests", "fixtures", `format-${STORAGE_VERSION}`);
if (existsSync(folder)) {
  console.error(`${folder} is there already. Once it has been released, it must never be made again.`);
  process.exit(2);
}

const lab = new Lab("bwrap");
const expect = (code: number, ended: { code: number | null; stderr: string }) => {
  if (ended.code !== code) throw new Error(ended.stderr);
};
try {
  // The fixtures must hold nothing from the machine that makes them.
  Object.assign(lab.env, { PATH: "/usr/bin:/bin", HOME: lab.folder });
  expect(0, await lab.run(FINISHED, "--name", "finished"));
  await lab.model(SCRIPT);
  lab.write("counter.ts", COUNTER);
  lab.write("shed/given", "given\n");
  expect(3, await lab.run(ASKING, "--name", "asking"));

  mkdirSync(folder);
  expect(0, await lab.roslin("export", "asking", "--workspace", "--out", `${folder}/export.json`));
  await until(() => lab.processes().length === 0);
  const anonymous = ["--owner=0", "--group=0", "--numeric-owner", "--exclude=home/system/*", "--exclude=home/tools/*"];
  await runProgram("tar", ["-czf", `${folder}/home.tar.gz`, ...anonymous, "-C", lab.folder, "home"]);
} finally {
  await lab.close();
}
