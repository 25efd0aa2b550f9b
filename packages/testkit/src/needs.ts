import { spawnSync } from "node:child_process";
import type { SandboxKindName } from "@roslin/protocol";
import { isCurrent, NATS_SERVER, obtain } from "@roslin/system";
import { inject, type TestContext } from "vitest";

/** Skips the test, with the reason, if there is one. Under ROSLIN_TEST_NO_SKIPS it fails instead. */
export function skipFor(skip: TestContext["skip"], reason: string | false | undefined): void {
  if (!reason) return;
  if (process.env.ROSLIN_TEST_NO_SKIPS) throw new Error(`This test may not be skipped here: ${reason}`);
  console.error(`Skipped: ${reason}`);
  skip(reason);
}

/** The kinds that the tests in tests/sandbox/each-kind are run for. The first tier has only bwrap. */
export function sandboxKinds(): SandboxKindName[] {
  return inject("sandboxKinds");
}

export function needsSandbox(skip: TestContext["skip"], kind: SandboxKindName): void {
  skipFor(skip, inject("missing")[kind]);
}

/** Skips the test unless this command succeeds. `what` names the thing and says how to get it. */
export function needsProgram(skip: TestContext["skip"], what: string, ...[program = "", ...args]: string[]): void {
  skipFor(skip, spawnSync(program, args).status !== 0 && `This needs ${what}.`);
}

/** Skips the test unless there is a Python with Harbor and `atif`. Returns the folder of its programs. */
export function needsHarbor(skip: TestContext["skip"]): string {
  const folder = process.env.ROSLIN_TEST_HARBOR ?? "";
  skipFor(skip, folder === "" && "This needs ROSLIN_TEST_HARBOR: the bin folder of a Python with harbor and atif.");
  return folder;
}

/** Skips the test unless there is a nats-server of 2.10 or later. Returns its path. */
export async function needsCurrentNats(skip: TestContext["skip"]): Promise<string> {
  const program = process.env.ROSLIN_TEST_NATS ?? (await obtain(NATS_SERVER, process.env, () => {}));
  const isOld = !(await isCurrent(NATS_SERVER, program));
  skipFor(skip, isOld && "This needs nats-server 2.10 or later, which ROSLIN_TEST_NATS may name.");
  return program;
}

/** The sandbox for tests that are about something else. */
export function usualSandbox(): SandboxKindName {
  return inject("missing").bwrap ? "host" : "bwrap";
}

/** Skips the test unless the real agents are installed. Returns the folder of their programs. */
export function needsAgents(skip: TestContext["skip"]): string {
  const folder = process.env.ROSLIN_TEST_AGENTS ?? "";
  skipFor(
    skip,
    folder === "" && "This needs ROSLIN_TEST_AGENTS: a folder with codex-acp and qwen, as .ci/run installs them.",
  );
  return folder;
}
