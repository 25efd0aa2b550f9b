import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { runProgram } from "@roslin/system";
import { type Lab, shell, until } from "@roslin/testkit/cluster";
import { LIMITS, succeed } from "./contenders.ts";
import { quantile } from "./gauges.ts";
import { DONE, type Figures, named, requireVisits, type Setting } from "./setting.ts";

const CLONES = 10;
const STEPS = 5;
const FILES_IN_A_FOLDER = 100;
const CHECK_SECONDS = 3;
const IDENTITY = "git config user.name Bench && git config user.email bench@example.org";

/** The same work with git alone: a worktree for each clone, all at once, and then one merge after another. */
const WORKTREE_SCRIPT = `
  for name; do (
    git worktree add -q -b "$name" "../$name" && cd "../$name" &&
    for step in $(seq ${STEPS}); do echo "$name" >> "src/$step/\${name#a}.txt"; done &&
    git commit -qam "$name"
  ) & done; wait
  git worktree add -q -b script ../script
  for name; do git -C ../script merge -q --no-edit "$name"; done`;
const CLEAN_UP_SCRIPT = 'for name; do git worktree remove "../$name"; done; git worktree remove ../script';

/** Ten clones change a large repository, with overlays and without, against a script that does the same. */
export async function measureRepository({ lab, server }: Setting): Promise<Figures> {
  const sh = await makeRepository(lab, "workspace", 20_000);
  const names = named(CLONES);
  const script = await timePhases(
    () => sh(WORKTREE_SCRIPT, ...names),
    () => sh(CLEAN_UP_SCRIPT, ...names),
  );
  const figures: Figures = {};
  const record = (who: string, times: typeof script) => {
    for (const phase of ["ready", "cleaned up"] as const) {
      figures[`10 clones, 20,000 files, ${phase}: ${who}, s`] = times[phase];
      if (times !== script)
        figures[`10 clones, 20,000 files, ${phase}: ${who}, over the script`] = times[phase] / script[phase];
    }
  };
  record("the script", script);
  for (const overlays of ["on", "off"]) {
    lab.env.ROSLIN_OVERLAYS = overlays;
    server.follow(({ agent, step }) =>
      step > STEPS ? DONE : shell(`echo ${agent} >> src/${step}/${agent.slice(1)}.txt`),
    );
    const own = await timePhases(
      () => succeed(lab, goalFor(names, `{branch: ${overlays}}`), "--name", overlays),
      () => until(() => readdirSync(lab.home("trash")).length === 0, 300_000),
    );
    await sh(`git diff --quiet script ${overlays}`);
    record(`overlays ${overlays}`, own);
  }
  return figures;
}

/** The time of a step that changes one file, in a small repository and a large one. */
export async function measureTreeSize({ lab, server }: Setting): Promise<Figures> {
  const figures: Figures = {};
  const steps = 40;
  for (const files of [5000, 50_000]) await makeRepository(lab, `r${files}`, files);
  for (const overlays of ["on", "off"]) {
    lab.env.ROSLIN_OVERLAYS = overlays;
    const times: number[] = [];
    for (const files of [5000, 50_000]) {
      server.follow(({ step }) => (step > steps ? DONE : shell(`echo ${step} >> src/1/${step}.txt`)));
      await succeed(lab, goalFor(["a1"], `{path: r${files}, branch: ${overlays}}`), "--name", `${overlays}-${files}`);
      requireVisits(server, steps + 1);
      const ms = quantile(
        server.visits.slice(1).map(({ atMs }, at) => atMs - (server.visits[at]?.atMs ?? 0)),
        0.5,
      );
      figures[`a step at ${files} files, overlays ${overlays}, ms`] = ms;
      times.push(ms);
    }
    figures[`a step at 50000 files over one at 5000, overlays ${overlays}`] = (times[1] ?? 0) / (times[0] ?? 0);
  }
  return figures;
}

/** Forty clones land through a slow check. One after another, their checks alone would take `serial`. */
export async function measureMergeQueue({ lab, server }: Setting): Promise<Figures> {
  const sh = await makeRepository(lab, "workspace", 100);
  const names = named(40);
  server.follow(({ agent, step }) => (step > 1 ? DONE : shell(`echo > ${agent}`)));
  const own = await seconds(() => succeed(lab, goalFor(names, `{branch: all, check: sleep ${CHECK_SECONDS}}`)));
  await sh(`test $(git rev-list --count HEAD..all) = ${names.length}`);
  const serial = names.length * CHECK_SECONDS;
  return { "40 clones with a 3 s check, s": own, "40 clones with a 3 s check, over the serial time": own / serial };
}

/** Returns a function that runs a script in it. */
async function makeRepository(lab: Lab, folder: string, files: number) {
  for (let at = 0; at < files; at++) {
    const parent = lab.path(folder, "src", String(Math.floor(at / FILES_IN_A_FOLDER)));
    if (at % FILES_IN_A_FOLDER === 0) mkdirSync(parent, { recursive: true });
    writeFileSync(`${parent}/${at % FILES_IN_A_FOLDER}.txt`, `This is a line of file ${at}.\n`.repeat(40));
  }
  const sh = (script: string, ...args: string[]) =>
    runProgram("sh", ["-ec", script, "sh", ...args], { cwd: lab.path(folder), timeout: 0 });
  await sh(
    `git init -q && ${IDENTITY} && git config gc.auto 0 && git add -A && git commit -qm first && git gc -q && sync`,
  );
  return sh;
}

function goalFor(names: string[], workspace: string): string {
  const clones = names.map((name) => `${name}: Work as ${name}.`);
  return `workspace: ${workspace}\nlimits: {${LIMITS}}\nclones: {${clones.join(", ")}}`;
}

/** The seconds until the branch is ready, and until the copies that it was made in are deleted too. */
async function timePhases(work: () => Promise<unknown>, cleanUp: () => Promise<unknown>) {
  const ready = await seconds(work);
  return { ready, "cleaned up": ready + (await seconds(cleanUp)) };
}

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await work();
  return (performance.now() - startMs) / 1000;
}
