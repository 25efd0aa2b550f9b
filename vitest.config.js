import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

const FAKE_TIMERS = ["packages/base/test/awake.test.ts", "packages/web/test/search.test.ts"];
const sandboxKinds = (process.env.ROSLIN_TEST_SANDBOXES ?? "bwrap").split(",");

/** package.json cannot depend on these: npm reads it when it installs from git, and refuses a workspace's packages. */
const alias = ["testkit", "bench"].flatMap((name) => {
  const folder = new URL(`packages/${name}/`, import.meta.url);
  const { exports } = JSON.parse(readFileSync(new URL("package.json", folder), "utf8"));
  return Object.entries(typeof exports === "string" ? { ".": exports } : exports).map(([path, file]) => ({
    find: new RegExp(`^@roslin/${name}${path.slice(1)}$`),
    replacement: fileURLToPath(new URL(file, folder)),
  }));
});

alias.push({ find: /^roslin$/, replacement: fileURLToPath(new URL("packages/cli/src/library.ts", import.meta.url)) });

function project(name, { provide, ...settings }) {
  return {
    test: {
      name,
      alias,
      globalSetup: "packages/testkit/src/global-setup.ts",
      setupFiles: "packages/testkit/src/seed.ts",
      tags: [
        { name: "own-stack", description: "Its lab has its own home and daemon, and each command is a process." },
        { name: "core", description: "It is in the first tier, although it is tagged own-stack." },
        { name: "slow", description: "It is in the second tier." },
      ],
      provide: { sandboxKinds, ...provide },
      // These only end a test that has hung. No test measures time.
      testTimeout: 180_000,
      hookTimeout: 120_000,
      // More than there are cores, because the tests often wait for other processes.
      maxWorkers: 5,
      // A worker holds all of the source, so with V8's small initial heap it spends a sixth of its time collecting.
      execArgv: ["--max-semi-space-size=64", "--min-semi-space-size=32", "--initial-old-space-size=512"],
      // A Vitest worker keeps its modules and its shared stack from one file to the next.
      isolate: false,
      // The projects load the same source, which each would otherwise transform for itself.
      experimental: { fsModuleCache: true },
      ...settings,
    },
  };
}

/** Vitest starts the largest files first. These are small and long, and would otherwise run alone at the end. */
const LONG = /\/(chaos|real-models|harbor|dashboard-scale)\.test\.ts$/;

class LongFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) => (LONG.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    sequence: { sequencer: LongFirst },
    projects: [
      project("main", {
        include: ["packages/*/test/**/*.test.ts", "tests/**/*.test.ts"],
        exclude: [...FAKE_TIMERS, ...(sandboxKinds.includes("docker") ? [] : ["tests/sandbox/docker.test.ts"])],
      }),
      // In a worker that has a shared stack, fake timers would swallow those of its connection to the broker.
      project("fake-timers", { include: FAKE_TIMERS, globalSetup: [], provide: { missing: {} } }),
    ],
    // The last line is for CI systems that read plain counts.
    reporters: ["default", "./packages/testkit/src/tally.ts"],
  },
});
