import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { NO_FILES } from "@roslin/protocol";
import { tempFolder } from "@roslin/testkit";
import fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import {
  Copy,
  Folder,
  IndexScanner,
  merge,
  netChange,
  openUserFolder,
  pull,
  readIgnoreRules,
  Store,
  unresolved,
} from "../src/index.ts";

const root = tempFolder(afterAll);
const fresh = () => fs.mkdtempSync(join(root, "f-"));

/** Machines that share nothing but blobs. */
function world() {
  const blobs = new Map();
  const shared = { put: async (name, data) => void blobs.set(name, data), get: async (name) => blobs.get(name) };
  const machine = (settings = {}) => {
    const [store, folder] = [new Store(fresh(), settings.env ?? process.env, shared), settings.folder ?? fresh()];
    const index = join(fresh(), "index");
    if (settings.folder) return { store, folder, ...openUserFolder(store, { index, hidden: [], ...settings }) };
    const scanner = new IndexScanner(store, { folder, index, ...settings });
    return { store, folder, copy: new Copy(store, new Folder(folder), scanner, { author: "test" }) };
  };
  const checkout = async (snapshot) => {
    const there = machine();
    await there.copy.move(NO_FILES, snapshot);
    return there;
  };
  const changed = async (from, files) => {
    const { folder, copy } = await checkout(from);
    put(folder, files);
    return copy.snapshot(from);
  };
  return { blobs, machine, checkout, changed };
}

/** Null deletes, "->x" is a link, and a text that starts with "#!" is executable. */
function put(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    const parts = path.split("/");
    for (const at of parts.keys()) {
      const entry = join(folder, ...parts.slice(0, at + 1));
      if (at === parts.length - 1 || fs.lstatSync(entry, { throwIfNoEntry: false })?.isDirectory() === false)
        fs.rmSync(entry, { recursive: true, force: true });
    }
    if (text === null) continue;
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    if (String(text).startsWith("->")) fs.symlinkSync(text.slice(2), join(folder, path));
    else fs.writeFileSync(join(folder, path), text, { mode: String(text).startsWith("#!") ? 0o755 : 0o644 });
  }
}

function filesIn(folder, prefix = "") {
  const entries = fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return Object.entries(filesIn(path, `${prefix}${entry.name}/`));
    if (entry.isSymbolicLink()) return [[prefix + entry.name, `->${fs.readlinkSync(path)}`]];
    return [[prefix + entry.name, `${fs.readFileSync(path, "utf8")}${fs.statSync(path).mode & 0o100 ? "*" : ""}`]];
  });
  return Object.fromEntries(entries);
}

test("whatever is done to a folder, a copy that follows its snapshots on another machine ends up the same", async () => {
  const path = fc
    .array(fc.constantFrom("a", "b c", "é\n", "-x"), { minLength: 1, maxLength: 3 })
    .map((parts) => parts.join("/"));
  const edits = fc.dictionary(path, fc.constantFrom(null, "", "one\r\n", "two\r\n", "#!sh", "->a", "->../out"), {
    maxKeys: 4,
  });
  const property = fc.asyncProperty(fc.array(edits, { minLength: 2, maxLength: 4 }), async (steps) => {
    const { machine } = world();
    const [here, there] = [machine(), machine()];
    put(here.folder, { ".gitattributes": "* text=auto eol=lf" });
    let head = NO_FILES;
    for (const step of steps) {
      put(here.folder, step);
      const next = await here.copy.snapshot(head);
      await there.copy.move(head, next);
      expect(filesIn(there.folder)).toEqual(filesIn(here.folder));
      expect(await there.copy.snapshot(next)).toBe(next);
      head = next;
    }
  });
  await fc.assert(property, { numRuns: 8 });
});

test("ignored and hidden files stay behind, a nested repository is sent as files, and none of its settings is run", async () => {
  const { machine, checkout } = world();
  const folder = fresh();
  const trap = join(root, "sprung");
  const config = `[core]\nfsmonitor = touch ${trap}\n[filter "x"]\nclean = touch ${trap}`;
  for (const repository of [folder, join(folder, "lib"), join(folder, "lib", "deep")]) {
    execFileSync("git", ["init", "-q", repository]);
    execFileSync("git", [
      "-C",
      repository,
      "-c",
      "user.name=a",
      "-c",
      "user.email=a@b",
      "commit",
      "-qm",
      "m",
      "--allow-empty",
    ]);
    fs.appendFileSync(join(repository, ".git", "config"), config);
  }
  const travelling = { ".gitignore": "out/\n*.log", ".gitattributes": "* filter=x", "lib/f": "f", "lib/deep/g": "g" };
  put(folder, { ...travelling, "out/x": "x", "lib/a.log": "x", ".env": "KEY=1" });
  execFileSync("mkfifo", [join(folder, "pipe")]);
  const { copy } = machine({ folder, hidden: [join(folder, ".env")] });
  const snapshot = await copy.snapshot(NO_FILES);
  expect(filesIn((await checkout(snapshot)).folder)).toEqual(travelling);
  expect(await copy.snapshot(snapshot)).toBe(snapshot);
  expect(fs.existsSync(trap)).toBe(false);
});

test.runIf(process.platform === "linux")(
  "a job that swaps a folder for a link can neither read nor write outside",
  async () => {
    const { machine, checkout, changed } = world();
    const { folder, copy } = machine();
    const outside = fresh();
    const names = Array.from({ length: 200 }, (_, at) => `f${at}`);
    put(outside, Object.fromEntries(names.map((name) => [name, "secret"])));
    const inside = Object.fromEntries(names.map((name) => [`d/${name}`, "plain"]));
    put(folder, { ...inside, link: `->${outside}` });
    const incoming = await changed(NO_FILES, inside);
    const swap = `const fs = require("fs"), mv = (a, b) => { try { fs.renameSync(a, b) } catch {} };
    for (console.log("go"); ; ) { mv("d", "real"); mv("link", "d"); mv("d", "link"); mv("real", "d") }`;
    const job = spawn(process.execPath, ["-e", swap], { cwd: folder });
    await new Promise((resolve) => job.stdout.once("data", resolve));
    const snapshots = [NO_FILES];
    try {
      for (let round = 0; round < 4; round++)
        snapshots.push(await copy.snapshot(snapshots.at(-1)).catch(() => NO_FILES));
      await copy.move(NO_FILES, incoming).catch(() => {});
    } finally {
      job.kill("SIGKILL");
    }
    const seen = [];
    for (const snapshot of snapshots) seen.push(...Object.values(filesIn((await checkout(snapshot)).folder)));
    expect(seen).toContain("plain");
    expect(seen).not.toContain("secret");
    expect(new Set(Object.values(filesIn(outside)))).toEqual(new Set(["secret"]));
  },
);

test("a checkpoint sends only what has changed, and a file that is too large is named", async () => {
  const { blobs, machine, checkout } = world();
  const { folder, copy } = machine();
  const bytes = () => [...blobs.values()].reduce((sum, { length }) => sum + length, 0);
  put(folder, { big: randomBytes(5e6) });
  const first = await copy.snapshot(NO_FILES);
  const before = bytes();
  fs.appendFileSync(join(folder, "big"), "more");
  const second = await copy.snapshot(first);
  expect([before > 5e6, bytes() - before < 2000]).toEqual([true, true]);
  expect(
    fs.readFileSync(join((await checkout(second)).folder, "big")).equals(fs.readFileSync(join(folder, "big"))),
  ).toBe(true);
  fs.truncateSync(join(folder, "big"), 101 * 2 ** 20);
  await expect(copy.snapshot(second)).rejects.toThrow("big is over 100 MiB");
  put(folder, { big: null });
  expect(filesIn((await checkout(await copy.snapshot(second))).folder)).toEqual({});
});

test("a store whose files a power cut has emptied fetches its snapshots again", async () => {
  const { blobs, changed, checkout } = world();
  const snapshot = await changed(NO_FILES, { a: "kept\n" });
  const { folder } = (await checkout(snapshot)).store.git;
  for (const path of Object.keys(filesIn(folder))) put(folder, { [path]: "" });
  const store = new Store(folder, process.env, { get: async (name) => blobs.get(name) });
  expect(await store.git.run(["show", `${await store.fetch(snapshot)}:a`])).toBe("kept\n");
});

test("a merge follows renames, heeds only the user's attributes, and keeps both sides of a conflict", async () => {
  const { machine, checkout, changed } = world();
  const text = "1\n2\n3\n4\n5\n6\n";
  const origin = await changed(NO_FILES, {
    ".gitattributes": "list merge=union",
    list: "0\n",
    old: text,
    "d/both": "0\n",
    image: "\0",
  });
  const yours = await changed(origin, {
    list: "0\na\n",
    old: null,
    new: text,
    "d/both": "a\n",
    image: "\0a",
    "d/.gitattributes": "* merge=union",
  });
  const theirs = await changed(origin, { list: "0\nb\n", old: `${text}7\n`, "d/both": "b\n", image: "\0b" });
  const { store } = machine();
  const { snapshot, conflicts } = await merge(store, { yours, theirs, origin }, "test");
  expect(conflicts).toEqual(["d/both", "image"]);
  expect(filesIn((await checkout(snapshot)).folder)).toMatchObject({
    list: "0\na\nb\n",
    new: `${text}7\n`,
    "d/both": "<<<<<<< yours\na\n=======\nb\n>>>>>>> theirs\n",
  });
  const conflict = { paths: conflicts, own: yours, merged: snapshot };
  const mended = await changed(snapshot, { "d/both": "a\nb\n" });
  expect(await unresolved(store, conflict, snapshot, false)).toEqual(["d/both"]);
  expect(await unresolved(store, conflict, mended, true)).toEqual(["image"]);
  expect(await merge(store, { yours: mended, theirs, origin }, "test")).toEqual({ snapshot: mended, conflicts: [] });
});

const LINES = "1\n2\n3\n4\n5\n";

test("a pull merges with local edits, follows no link, and applies all of its changes or none", async () => {
  const { checkout, changed } = world();
  const long = "n".repeat(254);
  const files = { plain: "0", [long]: "0", gone: "0", needed: "0", removed: "0", "linked/f": "0", "was/folder": "0" };
  const before = await changed(NO_FILES, { ...files, both: LINES });
  const after = await changed(before, {
    ...{ plain: "1", [long]: "1", gone: null, needed: null, removed: "1", "linked/f": "1", made: "1", same: "1" },
    ...{ was: "file", both: LINES.replace("1", "theirs") },
  });
  const { folder, store } = await checkout(before);
  const [outside, keepIn] = [fresh(), fresh()];
  const mine = { [long]: "mine", needed: "mine", linked: `->${outside}`, made: "mine", same: "1" };
  put(folder, { ...mine, removed: null, both: LINES.replace("5", "mine") });
  fs.chmodSync(join(folder, "plain"), 0o600);
  const untouched = filesIn(folder);

  const { kept, ...rest } = await pull(store, folder, { before, after }, { keepIn });
  expect([rest, filesIn(folder)]).toEqual([{ written: [], deleted: [] }, untouched]);
  expect(kept.map(({ path }) => path).sort()).toEqual(["linked/f", "made", "needed", long, "removed"]);
  expect(filesIn(keepIn)).toEqual({ "linked/f": "1", made: "1", [long]: "1", removed: "1" });

  expect(await pull(store, folder, { before, after }, { isPartial: true })).toMatchObject({
    written: ["both", "plain", "was"],
    deleted: ["gone", "was/folder"],
  });
  expect(await pull(store, folder, { before, after }, { isPartial: true })).toMatchObject({ written: [], deleted: [] });
  expect(filesIn(folder)).toEqual({ ...mine, plain: "1", was: "file", both: "theirs\n2\n3\n4\nmine\n" });
  expect([filesIn(outside), fs.statSync(join(folder, "plain")).mode & 0o777]).toEqual([{}, 0o600]);
});

test("a pull that fails half-way takes back what it has done, and leaves no draft", async () => {
  const { checkout, changed } = world();
  const before = await changed(NO_FILES, { a: "0", b: "0", gone: "0" });
  const after = await changed(before, { a: "1", "added/f": "1", b: "1", gone: null });
  const { folder, store } = await checkout(before);
  const { adopt } = Folder.prototype;
  const failing = (method) =>
    vi.spyOn(Folder.prototype, method).mockImplementation(function (path, ...rest) {
      if (path === "b") throw new Error("no room");
      return (method === "adopt" ? adopt : write).call(this, path, ...rest);
    });
  const { write } = Folder.prototype;
  const spies = [failing("adopt"), failing("write")];
  await expect(pull(store, folder, { before, after })).rejects.toThrow("no room. Nothing there has been changed");
  for (const spy of spies) spy.mockRestore();
  expect(filesIn(folder)).toEqual({ a: "0", b: "0", gone: "0" });
});

test("the net change of several periods leaves out what the user did between them", async () => {
  const { checkout, changed, machine } = world();
  const start = await changed(NO_FILES, { f: LINES, g: "0" });
  const first = await changed(start, { f: LINES.replace("1", "one"), g: "swarm" });
  const edited = await changed(first, { f: "one\n2\nuser\n4\n5\n", g: "user", mine: "user" });
  const second = await changed(edited, { f: "one\n2\nuser\n4\nfive\n" });
  const { store } = machine();
  const net = await netChange(store, [
    { before: start, after: first },
    { before: edited, after: second },
  ]);
  const { folder } = await checkout(second);
  await pull(store, folder, { before: net.after, after: net.before });
  expect([filesIn(folder), net.entangled]).toEqual([{ f: "1\n2\nuser\n4\n5\n", g: "0", mine: "user" }, ["g"]]);
});

test("a submodule in a snapshot does not lead git into a repository that a clone has made", async () => {
  const { machine } = world();
  const { store, folder, copy } = machine();
  const tree = await store.git.line(["mktree"], { input: `160000 commit ${await store.fetch(NO_FILES)}\tsub\n` });
  const snapshot = await store.commit(tree, [NO_FILES], "test");
  await copy.move(NO_FILES, snapshot);
  execFileSync("git", ["init", "-q", join(folder, "sub")]);
  fs.writeFileSync(join(folder, "sub", ".git", "objects", "info", "alternates"), join(store.git.folder, "objects"));
  fs.writeFileSync(join(folder, "sub", ".git", "HEAD"), await store.fetch(NO_FILES));
  fs.appendFileSync(join(folder, "sub", ".git", "config"), `[core]\nfsmonitor = touch ${root}/entered`);
  await copy.snapshot(snapshot);
  expect(fs.existsSync(join(root, "entered"))).toBe(false);
});

test("a folder within a repository is sent as the user's git sees it, and its copies ignore the same", async () => {
  const { machine, checkout } = world();
  const [top, HOME] = [fresh(), fresh()];
  put(HOME, { ".config/git/ignore": "*.swp" });
  put(top, {
    ".gitignore": "node_modules/\n/app/*/keys\n*/*.pem\n/dist\n/scratch\n",
    "app/.gitignore": "*.min\n!kept.swp",
  });
  put(top, { "app/dist": "", "app/lib.min": "", "app/a.swp": "", "app/x/keys": "", "app/a.pem": "", "scratch/f": "" });
  execFileSync("sh", ["-c", "git init -q && git add -f app/lib.min"], { cwd: top });
  const env = { PATH: process.env.PATH, HOME };
  const ignoreRules = readIgnoreRules(join(top, "app"), env);
  const origin = await machine({ folder: join(top, "app"), env }).copy.snapshot(NO_FILES);
  const there = machine({ excludes: ignoreRules.excludes });
  await there.copy.move(NO_FILES, origin);
  put(there.folder, { "node_modules/p": "", "y/keys": "", "kept.swp": "", "b.swp": "", made: "" });
  const files = filesIn((await checkout(await there.copy.snapshot(origin))).folder);
  expect(Object.keys(files).sort()).toEqual([".gitignore", "dist", "kept.swp", "lib.min", "made"]);
  expect([readIgnoreRules(join(top, "scratch"), env), readIgnoreRules(HOME, env)]).toEqual([null, null]);
});
