import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  chmodSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { call, finish, KEY, Lab, needsProgram, needsSandbox, Rig, shell, test, usualSandbox } from "@roslin/testkit";
import fc from "fast-check";
import { afterAll, test as base, beforeAll, describe, expect } from "vitest";

let lab: Lab;
let rigs: Rig[];
beforeAll(async () => {
  lab = new Lab("host");
  lab.env.OPENAI_API_KEY = KEY;
  rigs = [await Rig.start(lab.context), await Rig.start(lab.context)];
});
afterAll(async () => {
  for (const rig of rigs) await rig.close();
  await lab.close();
});

base("clones of two runners edit one file at once, and every edit that was told Saved is there", async () => {
  const folder = lab.path("crowd");
  mkdirSync(folder);
  const seats = Array.from({ length: 8 }, (_, at) => rigs[at % 2].seat(folder, { kind: usualSandbox() }));
  symlinkSync("list", join(folder, "alias"));
  const edit = fc.record({ seat: fc.nat(7), line: fc.nat(11), path: fc.constantFrom("list", "alias", "./list") });
  const property = fc.asyncProperty(
    fc.array(edit, { minLength: 8, maxLength: 24 }),
    fc.constantFrom("\n", "\r\n"),
    fc.constantFrom(0, 55_000),
    async (edits, ending, padding) => {
      const textOf = (owners) =>
        owners.map((owner, line) => `<${line}:${owner}>${"é".repeat(padding / 2)}${ending}`).join("");
      const owners = Array(12).fill("free");
      writeFileSync(join(folder, "list"), textOf(owners));
      const work = async (seat, at) => {
        for (const { line, path } of edits.filter((each) => each.seat === at)) {
          const result = await seat.file({ action: "edit", path, old: `<${line}:free>`, new: `<${line}:${at}>` });
          if (result.state !== "written") expect(result).toEqual({ state: "refused", why: "no_match" });
          else expect(owners.splice(line, 1, at)).toEqual(["free"]);
        }
      };
      await Promise.all(seats.map(work));
      expect(owners.filter((owner) => owner !== "free").length).toBe(new Set(edits.map(({ line }) => line)).size);
      expect(readFileSync(join(folder, "list"), "utf8") === textOf(owners)).toBe(true);
      expect(readdirSync(folder)).toEqual(["alias", "list"]);
    },
  );
  await fc.assert(property, { numRuns: 8 });
});

describe.for(["bwrap", "docker", "host"])("%s", (kind) => {
  const test = base.extend({
    box: async ({ task, skip }, use) => {
      needsSandbox(skip, kind);
      mkdirSync(lab.path(task.id));
      const seat = rigs[0].seat(lab.path(task.id), { kind });
      const path = (name = "") => lab.path(task.id, name);
      const why = async (file) => seat.file(file).then((result) => result.why ?? result.state);
      await use({
        seat,
        path,
        has: (name) => readFileSync(path(name), "latin1"),
        put: (name, content) => writeFileSync(path(name), content, "latin1"),
        read: (name, firstLine = 1, maxChars = 1000) => why({ action: "read", path: name, firstLine, maxChars }),
        write: (name, content) => why({ action: "write", path: name, content }),
        edit: (name, old, replacement) => why({ action: "edit", path: name, old, new: replacement }),
      });
      await seat.call("leave", { state: "none" });
    },
  });

  test("a write replaces only what its clone has seen", async ({ box: { put, has, path, read, write, edit } }) => {
    put("n", "a\nb\nc\n");
    expect([await read("n", 1, 3), await write("n", "a\n")]).toEqual(["read", "partly_read"]);
    await read("n", 2);
    appendFileSync(path("n"), "mine\n");
    expect([await write("./n", "x"), await edit("n", "a", "A"), await write("n", "x")]).toEqual([
      "stale",
      "written",
      "stale",
    ]);
    expect(has("n")).toBe("A\nb\nc\nmine\n");
    await read("n");
    expect([await edit("n", "b", "B"), await write("n", "1"), await write("n", "2")]).toEqual(Array(3).fill("written"));
    appendFileSync(path("n"), "mine");
    expect([await write("n", "3"), has("n")]).toEqual(["stale", "2mine"]);

    expect([await read("later"), await write("new/n", "1")]).toEqual(["missing", "written"]);
    for (const name of ["later", "new/n"]) put(name, "mine");
    expect([await write("later", "x"), await write("new/n", "x"), await write("no/../n", "x")]).toEqual(
      Array(3).fill("stale"),
    );
  });

  test("no tool changes an encoding, a line end or a secret", async ({ box: { put, has, read, write, edit } }) => {
    put("latin", "caf\xe9\n");
    const answers = [await read("latin"), await write("latin", "caf\ufffd\n"), await edit("latin", "caf", "x")];
    expect([answers, has("latin")]).toEqual([Array(3).fill("binary"), "caf\xe9\n"]);
    put("dos", "\xef\xbb\xbfa\r\nb\r\n");
    expect([await write("dos", "a\nc\n"), has("dos")]).toEqual(["written", "\xef\xbb\xbfa\r\nc\r\n"]);
    put("conf", `key=${KEY}\nport=1\n`);
    expect([await write("conf", "key=[redacted]\nport=2\n"), await edit("conf", "key=[redacted]", "")]).toEqual([
      "masked",
      "masked",
    ]);
    expect([await edit("conf", "port=1", "# [redacted]"), has("conf")]).toEqual([
      "written",
      `key=${KEY}\n# [redacted]\n`,
    ]);
  });

  test("a change keeps links and modes, and leaves nothing beside the file", async ({
    box: { put, has, path, write, edit },
  }) => {
    put("script", "one\n");
    chmodSync(path("script"), 0o751);
    symlinkSync("script", path("soft"));
    put("first", "a long text\n");
    linkSync(path("first"), path("second"));
    await edit("soft", "one", "two");
    await edit("first", "a long", "a much longer");
    expect(has("second")).toBe("a much longer text\n");
    await write("first", "short\n");
    expect([has("script"), has("second")]).toEqual(["two\n", "short\n"]);
    expect([statSync(path("script")).mode & 0o777, lstatSync(path("soft")).isSymbolicLink()]).toEqual([0o751, true]);
    expect([await write("new/", "x"), readdirSync(path())]).toEqual([
      "not_a_file",
      ["first", "script", "second", "soft"],
    ]);
  });
});

test("an edit on a full disk leaves the file as it was", async ({ lab, skip }) => {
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

describe.for(["bwrap", "docker"])("in %s", (kind) => {
  const repository = (lab, ...tracked) => {
    const git = (...args) => execFileSync("git", args, { cwd: lab.folder, encoding: "utf8" });
    lab.write("code", "1\n");
    git("init", "-q");
    for (const setting of ["user.name", "user.email"]) git("config", setting, "a");
    git("add", "code", ...tracked);
    git("commit", "-qm", "first");
    lab.write(".git/info/exclude", "/home\n/goal-*\n");
    return git;
  };
  const COMMIT = shell("echo 2 > code; git add -A && git commit -qm second; cat .env; git status --short");

  test("a tracked .env is seen as committed, and a commit leaves it alone", async ({ lab, skip }) => {
    needsSandbox(skip, kind);
    lab.write(".env", "MY_TOKEN=\n");
    const git = repository(lab, ".env");
    lab.write(".env", "MY_TOKEN=real-0123456789\n");
    const model = await lab.model({ lead: [COMMIT, finish()] });
    await lab.run("goal: g\nworkspace: .", "--sandbox", kind);
    expect(model.turns[1].news).toBe("MY_TOKEN=\n[exit code 0]");
    expect([git("show", "--format=%s", "--name-only"), git("status", "--short")]).toEqual([
      "second\n\ncode\n",
      " M .env\n",
    ]);
  });

  test("a stash works around the goal file, whether that is changed or untracked", async ({ lab, skip }) => {
    needsSandbox(skip, kind);
    lab.write("job.yaml", "");
    const git = repository(lab, "job.yaml");
    lab.write("job.yaml", "workspace: .\ninstructions: rules\ncommands: [git stash -u, git stash pop]");
    for (const name of ["rules", "code"]) lab.write(name, "mine");
    expect((await lab.json("run", "job.yaml", "--sandbox", kind)).code).toBe(0);
    expect([git("status", "--short"), git("stash", "list")]).toEqual([" M code\n M job.yaml\n?? rules\n", ""]);
  });

  test("any other .env is said to be hidden, stays out of git, and stays hidden when it is saved again", async ({
    lab,
    skip,
  }) => {
    needsSandbox(skip, kind);
    const git = repository(lab);
    lab.write(".env", "PLAIN=mine\n");
    const afterSaving = () => {
      renameSync(lab.write("saved", "PLAIN=mine\n"), lab.path(".env"));
      return shell("cat .env");
    };
    const model = await lab.model({ lead: [COMMIT, call("read", { path: ".env" }), afterSaving, finish()] });
    await lab.run("goal: g\nworkspace: .", "--sandbox", kind);
    expect(model.turns.map(({ news }) => news)).toEqual([
      expect.stringMatching(/hidden from you, so they look empty: .*\.env/),
      "[exit code 0]",
      expect.stringContaining("is hidden from you"),
      "[exit code 0]",
    ]);
    expect(git("ls-files")).toBe("code\n");
  });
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
