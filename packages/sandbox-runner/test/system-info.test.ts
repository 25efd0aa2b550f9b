import { expect, test } from "vitest";
import { INSIDE } from "../src/kinds/kind.ts";
import { SystemInfoCache } from "../src/system-info.ts";

const launch = { spec: { kind: "docker" }, env: {}, folders: { workspace: "/workspace" } };
const handleWith = (shell, isReused) => ({
  folders: INSIDE,
  isReused,
  control: { run: async () => ({ output: `Linux\n${shell}\n` }) },
});

test("a fresh sandbox's system is cached for all with the same settings, and a reused one's is never cached", async () => {
  const cache = new SystemInfoCache();
  const shellOf = async (handle) => (await cache.forRunning(launch, handle)).shell;
  expect(await shellOf(handleWith("/bin/bash", true))).toBe("/bin/bash");
  expect(await shellOf(handleWith("/bin/sh", false))).toBe("/bin/sh");
  expect(await shellOf(handleWith("/usr/bin/bash", true))).toBe("/usr/bin/bash");
  expect(await cache.get(launch, expect.unreachable)).toMatchObject({ shell: "/bin/sh" });
});
