// What both peers share: their shell tool, and the way that the benchmark gives them work.
import { exec } from "node:child_process";
import { createInterface } from "node:readline";
import { z } from "zod";

export const INSTRUCTIONS = "You work in a terminal. Use the shell tool, and say when you are done.";
export const MOST_STEPS = 10_000;

export const SHELL = {
  name: "shell",
  description: "Runs a command, and returns its output.",
  schema: z.object({ command: z.string() }),
  run: ({ command }) => new Promise((resolve) => exec(command, (_, stdout, stderr) => resolve(stdout + stderr))),
};

/** Each line of input is a list of goals. An agent takes each, all at once, and a line says when they are done. */
export async function serve(runAgent) {
  for await (const line of createInterface({ input: process.stdin })) {
    await Promise.all(JSON.parse(line).map(runAgent));
    console.log("done");
  }
}
