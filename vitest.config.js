import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["packages/*/test/**/*.test.ts", "tests/**/*.test.ts"],
    globalSetup: "packages/testkit/src/global-setup.ts",
    setupFiles: "packages/testkit/src/seed.ts",
    // These only end a test that has hung. No test measures time.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // The tests mostly wait for other processes.
    maxWorkers: 3,
    // The last line is for CI systems that read plain counts.
    reporters: ["default", "./packages/testkit/src/tally.ts"],
  },
});
