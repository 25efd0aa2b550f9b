import { test as base } from "vitest";
import { Lab } from "./lab.ts";
import { usualSandbox } from "./needs.ts";
import { SharedStack } from "./shared-stack.ts";

interface Fixtures {
  $worker: { sharedStack: () => Promise<SharedStack> };
  $test: { lab: Lab };
}

/**
 * Vitest's `test`, with a `lab` that is removed afterwards. The lab calls the CLI as a function, on the stack that this
 * Vitest worker keeps running. With the tag `own-stack` it has a home of its own, and each command is a process.
 */
export const test = base.extend<Fixtures>({
  sharedStack: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      let starting: Promise<SharedStack> | undefined;
      await use(() => {
        starting ??= SharedStack.start();
        return starting;
      });
      await (await starting)?.close();
    },
    { scope: "worker" },
  ],
  lab: async ({ sharedStack, task }, use) => {
    const isShared = !task.tags?.includes("own-stack");
    const lab = new Lab(usualSandbox(), isShared ? await sharedStack() : undefined);
    await use(lab);
    await lab.close();
  },
});
