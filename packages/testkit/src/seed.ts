import fc from "fast-check";

// The same cases on every run, so that a failure is never a matter of luck. ROSLIN_TEST_SEED tries others.
fc.configureGlobal({ seed: Number(process.env.ROSLIN_TEST_SEED ?? 1996), numRuns: 200 });
