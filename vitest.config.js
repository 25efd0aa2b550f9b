import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

const REAL_MODEL = "tests/models/local-model.test.ts";

/** package.json cannot depend on these: npm reads it when it installs from git, and refuses a workspace's packages. */
const alias = ["testkit", "bench", "library"].flatMap((name) => {
  const folder = new URL(`packages/${name}/`, import.meta.url);
  const { exports } = JSON.parse(readFileSync(new URL("package.json", folder), "utf8"));
  return Object.entries(typeof exports === "string" ? { ".": exports } : exports).map(([path, file]) => ({
    find: new RegExp(`^@roslin/${name}${path.slice(1)}$`),
    replacement: fileURLToPath(new URL(file, folder)),
  }));
});

const common = {
  alias,
  globalSetup: "packages/testkit/src/global-setup.ts",
  setupFiles: "packages/testkit/src/seed.ts",
  // These only end a test that has hung. No test measures time.
  testTimeout: 180_000,
  hookTimeout: 120_000,
  // The tests mostly wait for other processes.
  maxWorkers: 3,
  // No test changes a module, and loading them afresh for each file costs a minute.
  isolate: false,
};

/** Vitest starts the largest files first. This one is small and long, and would otherwise run alone at the end. */
class ChaosFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) => (moduleId.endsWith("chaos.test.ts") ? 0 : 1);
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    sequence: { sequencer: ChaosFirst },
    projects: [
      {
        test: {
          ...common,
          name: "scripted",
          include: ["packages/*/test/**/*.test.ts", "tests/**/*.test.ts"],
          exclude: [REAL_MODEL, "**/node_modules"],
        },
      },
      // Alone, and last: llama.cpp's threads spin for each other, and crawl when they have to share their cores.
      { test: { ...common, name: "local", include: [REAL_MODEL], sequence: { groupOrder: 1 } } },
    ],
    // The last line is for CI systems that read plain counts.
    reporters: ["default", "./packages/testkit/src/tally.ts"],
  },
});
