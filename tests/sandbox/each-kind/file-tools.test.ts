import {
  appendFileSync,
  chmodSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { KEY, Lab, needsSandbox, Rig, sandboxKinds } from "@roslin/testkit";
import { afterAll, test as base, beforeAll, describe, expect } from "vitest";

let lab: Lab;
let rig: Rig;
beforeAll(async () => {
  lab = new Lab("host");
  lab.env.OPENAI_API_KEY = KEY;
  rig = await Rig.start(lab.context);
});
afterAll(async () => {
  await rig.close();
  await lab.close();
});

describe.for(sandboxKinds())("%s", (kind) => {
  const test = base.extend({
    sandbox: async ({ task, skip }, use) => {
      needsSandbox(skip, kind);
      mkdirSync(lab.path(task.id));
      // A sandbox with a network also starts a relay, which no file tool uses.
      const client = rig.sandbox(lab.path(task.id), { kind, network: kind === "host" });
      const path = (name = "") => lab.path(task.id, name);
      const why = async (file) => client.file(file).then((result) => result.why ?? result.state);
      await use({
        path,
        file: (action) => client.file({ ...action, detailed: true }),
        has: (name) => readFileSync(path(name), "latin1"),
        put: (name, content) => writeFileSync(path(name), content, "latin1"),
        read: (name, firstLine = 1, maxChars = 1000) => why({ action: "read", path: name, firstLine, maxChars }),
        write: (name, content) => why({ action: "write", path: name, content }),
        edit: (name, old, replacement) => why({ action: "edit", path: name, old, new: replacement }),
      });
      await client.call("leave", { state: "none" });
    },
  });

  test("a write replaces only what its clone has seen", async ({ sandbox: { put, has, path, read, write, edit } }) => {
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

  test("a write waits until every range has been read, in any order", async ({ sandbox: { put, file, write } }) => {
    put("n", `a\n${"b".repeat(30)}\nc\nd\n`);
    const ranges = [{ firstLine: 3 }, { firstLine: 1, lineCount: 1 }, { firstLine: 2 }, { firstLine: 2, column: 19 }];
    const answers = [];
    for (const range of ranges) {
      await file({ action: "read", path: "n", maxChars: 20, ...range });
      answers.push(await write("n", "x"));
    }
    expect(answers).toEqual(["partly_read", "partly_read", "partly_read", "written"]);
  });

  test("what is unread moves with an edit above it", async ({ sandbox: { put, read, edit, write, file } }) => {
    put("n", "\xc3\xa9\nb\nc\nd\ne\n");
    await read("n", 1, 4);
    await edit("n", "é\nb\n", "");
    await read("n", 3);
    expect(await write("n", "x")).toBe("partly_read");
    await file({ action: "read", path: "n", firstLine: 1, lineCount: 2, maxChars: 99 });
    expect(await write("n", "x")).toBe("written");
  });

  test("any part of a file of over 8 MiB can be read, and none of its secret", async ({ sandbox: { put, file } }) => {
    put("big", `first\n${"x".repeat(9e6)}${KEY}end\nlast`);
    const read = (firstLine, column) => file({ action: "read", path: "big", firstLine, column, maxChars: 50 });
    expect(await read(1)).toEqual({ state: "read", text: "1\tfirst", nextLine: 2 });
    expect(await read(2)).toMatchObject({ text: `2\t${"x".repeat(48)}…`, nextColumn: 49 });
    expect(await read(2, 9e6 + 4)).toMatchObject({ text: "2\t[redacted]end\n3\tlast", nextLine: null });
    expect([await read(4), await read(1, 7)]).toMatchObject([{ text: "" }, { why: "short_line" }]);
  });

  test("no tool changes an encoding, a line end or a secret", async ({ sandbox: { put, has, read, write, edit } }) => {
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
    sandbox: { put, has, path, write, edit },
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
