import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "@roslin/base";
import { createContext, LocalNodes, Session } from "@roslin/daemon";
import { DEFAULT_SANDBOX, type SandboxKindName } from "@roslin/protocol";
import { NATS_SERVER, obtain } from "@roslin/system";
import type { TestProject } from "vitest/node";
import { testEnvironment } from "./lab.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** The kinds of sandbox that this Vitest project tests. */
    sandboxKinds: SandboxKindName[];
    /** For each kind of sandbox that this machine cannot start, the reason. */
    missing: Partial<Record<SandboxKindName, string>>;
  }
}

/** Has the product fetch and build what it needs once, ahead of the tests, and learns which sandboxes there are. */
export default async function setup(project: TestProject): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "roslin-setup-"));
  const context = createContext(folder, { ...process.env, ROSLIN_HOME: folder, ROSLIN_NATS_URL: "" }, console.error);
  await (await Session.connect(context)).close();
  // Otherwise whichever test came first would be told that an old server has to do.
  await obtain(NATS_SERVER, testEnvironment(folder), () => {});
  const nodes = new LocalNodes(context);
  const missing: Partial<Record<SandboxKindName, string>> = {};
  for (const kind of new Set(["bwrap" as const, ...project.getProvidedContext().sandboxKinds])) {
    await nodes.runner.call("prepare", { ...DEFAULT_SANDBOX, kind }).catch((error) => {
      missing[kind] = messageOf(error).split("\n")[1]?.trim();
      console.error(`The tests that need ${kind} will be skipped: ${missing[kind]}`);
    });
  }
  await nodes.stop();
  rmSync(folder, { recursive: true });
  project.provide("missing", missing);
}
