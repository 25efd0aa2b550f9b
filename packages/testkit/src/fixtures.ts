import { test as base, inject } from "vitest";
import { Lab } from "./lab.ts";
import { usualSandbox } from "./needs.ts";
import { SharedStack } from "./shared-stack.ts";

/**
 * Vitest's `test`, with a `lab` that has a home of its own, in which each command is a process that starts what it needs.
 * It is for tests about processes, signals, recovery, keys and the environment, and costs a few seconds of CPU.
 */
export const processTest = base.extend<{ lab: Lab }>({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
  lab: ({}, use) => withLab(new Lab(usualSandbox()), use),
});

/**
 * Vitest's `test`, with a `lab` that calls the CLI as a function, on the stack that this Vitest worker keeps running.
 * The second tier runs some of these tests again with no shared stack, so each has to pass both ways.
 */
export const test = base.extend<{ $worker: { stack: SharedStack | undefined }; $test: { lab: Lab } }>({
  stack: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const stack = inject("sharesStack") ? await SharedStack.start() : undefined;
      await use(stack);
      await stack?.close();
    },
    { scope: "worker" },
  ],
  lab: ({ stack }, use) => withLab(new Lab(usualSandbox(), stack), use),
});

async function withLab(lab: Lab, use: (lab: Lab) => Promise<void>): Promise<void> {
  await use(lab);
  await lab.close();
}
