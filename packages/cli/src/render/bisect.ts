import { type Bisected, clip, listNames, plural, sanitize } from "@roslin/client";
import type { Colors } from "../console.ts";
import { totalOf } from "./changes.ts";
import { paintPatch } from "./patch.ts";

const MOST = { saidChars: 2000, diffLines: 80, outputLines: 15 };

export function describeBisected(found: Bisected, colors: Colors): string[] {
  const { swarm, clone, step, command, said, files, diff, output, fork, checks } = found;
  const { bold, dim } = colors;
  const section = (title: string, lines: string[]) =>
    lines.length === 0 ? [] : ["", dim(title), ...lines.map((line) => `  ${line}`)];
  const linesOf = (text: string | null) => (text ? sanitize(text).split("\n") : []);
  const patch = paintPatch(diff, colors);
  const whole = step === null ? "" : ` All of it: roslin diff ${swarm}/${clone} --at ${step}`;
  const rest = patch.length > MOST.diffLines ? [dim(`The diff goes on.${whole}`)] : [];
  return [
    `${bold(headline(found))} ${dim(`The check ran ${plural(checks, "time")}.`)}`,
    ...advice(found),
    ...section("The model said", linesOf(said && clip(said, MOST.saidChars))),
    ...section("The command", linesOf(command)),
    ...section(totalOf(files), [...patch.slice(0, MOST.diffLines), ...rest]),
    ...section("The check", linesOf(output).slice(-MOST.outputLines)),
    ...section("To go on from just before", fork === null ? [] : [`${bold(fork)} --tell "what to do instead"`]),
  ];
}

function headline(found: Bisected): string {
  switch (found.status) {
    case "found":
      return `The check was broken by ${culpritOf(found)}.`;
    case "ambiguous":
      return `The check first fails after ${culpritOf(found)}.`;
    case "passes_at_end":
      return "The check passes at the end.";
    case "skipped_at_end":
      return "The check exits with 125 at the end, so nothing is known to fail.";
    case "fails_at_base":
      return "The check already fails at the base, before any step.";
    case "flaky":
      return "The check is flaky: it gave different results on the same files.";
  }
}

function advice({ status, swarm, skipped }: Bisected): string[] {
  if (status === "passes_at_end")
    return [`A swarm's end is what has landed. For work that has not, name its clone: roslin bisect ${swarm}/CLONE`];
  if (status === "fails_at_base")
    return ["If it needs a file that a clone has added, have it exit with 125 while that is missing."];
  if (status === "flaky") return ["No step can be blamed with it. Narrow it to a test that always fails."];
  if (status !== "ambiguous") return [];
  if (skipped.length === 0) return ["It passed on no earlier files, so it may never have."];
  return [`These could not be checked, and any of them may be the cause: ${listNames(skipped.map(culpritOf), 5)}.`];
}

function culpritOf({ clone, step }: Pick<Bisected, "clone" | "step">): string {
  if (clone === null) return "your own files, as `resume --failed` sent them";
  if (step === null) return `the merge of ${clone}`;
  return step === 0 ? `the setup of ${clone}, or the files that it started with` : `step ${step} of ${clone}`;
}
