import { expect, test } from "vitest";
import { INSIDE } from "../src/kinds/kind.ts";
import { Surveys } from "../src/survey.ts";

const plan = { spec: { kind: "docker" }, env: {}, folders: { workspace: "/workspace" } };
const having = (shell, isUsed) => ({
  folders: INSIDE,
  isUsed,
  control: { run: async () => ({ output: `Linux\n${shell}\n` }) },
});

test("a fresh sandbox speaks for all that are like it, and one that its clone may have changed for itself alone", async () => {
  const surveys = new Surveys();
  const shellOf = async (enclosure) => (await surveys.look(plan, enclosure)).shell;
  expect(await shellOf(having("/bin/bash", true))).toBe("/bin/bash");
  expect(await shellOf(having("/bin/sh", false))).toBe("/bin/sh");
  expect(await shellOf(having("/usr/bin/bash", true))).toBe("/usr/bin/bash");
  expect(await surveys.find(plan, expect.unreachable)).toMatchObject({ shell: "/bin/sh", mount: "/workspace" });
});
