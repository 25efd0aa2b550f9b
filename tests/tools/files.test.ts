import { appendFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, finish, needsProgram, Rig, shell, test, usualSandbox } from "@roslin/testkit";
import fc from "fast-check";
import { expect } from "vitest";

test("clones of two runners edit one file at once, and every edit that was reported as saved is there", {
  tags: "slow",
}, async ({ lab }) => {
  const rigs = await Promise.all([Rig.start(lab.context), Rig.start(lab.context)]);
  const folder = lab.path("crowd");
  mkdirSync(folder);
  const clones = Array.from({ length: 8 }, (_, at) => rigs[at % 2].sandbox(folder, { kind: usualSandbox() }));
  symlinkSync("list", join(folder, "alias"));
  const edit = fc.record({ by: fc.nat(7), line: fc.nat(11), path: fc.constantFrom("list", "alias", "./list") });
  const property = fc.asyncProperty(
    fc.array(edit, { minLength: 8, maxLength: 24 }),
    fc.constantFrom("\n", "\r\n"),
    fc.constantFrom(0, 55_000),
    async (edits, ending, padding) => {
      const textOf = (owners) =>
        owners.map((owner, line) => `<${line}:${owner}>${"é".repeat(padding / 2)}${ending}`).join("");
      const owners = Array(12).fill("free");
      writeFileSync(join(folder, "list"), textOf(owners));
      const work = async (clone, at) => {
        for (const { line, path } of edits.filter((each) => each.by === at)) {
          const result = await clone.file({ action: "edit", path, old: `<${line}:free>`, new: `<${line}:${at}>` });
          if (result.state !== "written") expect(result).toEqual({ state: "refused", why: "no_match" });
          else expect(owners.splice(line, 1, at)).toEqual(["free"]);
        }
      };
      await Promise.all(clones.map(work));
      expect(owners.filter((owner) => owner !== "free").length).toBe(new Set(edits.map(({ line }) => line)).size);
      expect(readFileSync(join(folder, "list"), "utf8") === textOf(owners)).toBe(true);
      expect(readdirSync(folder)).toEqual(["alias", "list"]);
    },
  );
  await fc.assert(property, { numRuns: 8 }).finally(() => Promise.all(rigs.map((rig) => rig.close())));
});

test("an edit on a full disk leaves the file as it was", { tags: "own-stack" }, async ({ lab, skip }) => {
  await lab.smallDisk("workspace", "64k", (...need) => needsProgram(skip, ...need));
  const grow = (path) => call("edit", { path, old: "start", new: "x".repeat(9000) });
  const model = await lab.model({
    lead: [
      shell("echo start end > plain; echo start end > linked; ln linked other; cat /dev/zero > fill"),
      grow("plain"),
      grow("linked"),
      shell("cat plain linked; ls -A | xargs"),
      finish(),
    ],
  });
  await lab.run("goal: g");
  for (const { news } of model.turns.slice(2, 4)) expect(news).toMatch(/^That failed.*No space left/);
  expect(model.turns[4].news).toBe("start end\nstart end\nfill linked other plain\n[exit code 0]");
});

test("a true clone may not write from what its superior read before the file changed", async ({ lab }) => {
  lab.write("workspace/n", "a\n");
  const spawnLater = () => {
    appendFileSync(lab.path("workspace/n"), "mine\n");
    return call("clone", { name: "kid", goal: "g", inherit: true });
  };
  await lab.model({
    lead: [call("read", { path: "n" }), spawnLater, call("wait"), finish()],
    kid: ({ step }) => (step === 3 ? call("write", { path: "n", content: "A\n" }) : finish()),
  });
  await lab.run("goal: g");
  expect([lab.read("n"), lab.said("kid")]).toEqual(["a\nmine\n", [expect.stringContaining("has changed since")]]);
});
