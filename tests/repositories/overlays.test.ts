import { call, finish, needsProgram, shell, test, together, until } from "@roslin/testkit";
import { expect } from "vitest";
import { repository } from "./repository.ts";

const MANY = Object.fromEntries(Array.from({ length: 2000 }, (_, at) => [`many/${at % 20}/${at}`, `${at}`]));
const KIND = "stat -f -c %T . | grep -c overlay";

test("an overlay's changes are all found, its folders can be renamed, and the user's dependencies stay as they are", async ({
  lab,
  skip,
}) => {
  needsProgram(
    skip,
    "overlays in a user namespace",
    "unshare",
    "-Urm",
    "sh",
    "-c",
    "mount -t tmpfs t /mnt && cd /mnt && mkdir l u w && mount -t overlay -o userxattr,lowerdir=l,upperdir=u,workdir=w o l",
  );
  const small = {
    "src/a": "a",
    "src/deep/.gitignore": "*.log\n",
    "old/a": "a",
    "old/b": "b",
    file: "f",
    "doc/a": "a",
    "tmp/a": "a",
  };
  const sh = repository(lab, { ...MANY, ...small, ".gitignore": "node_modules/\n" });
  lab.write("workspace/node_modules/p/index.js", "theirs\n");
  const edits =
    "rm -r old file many/3; mkdir old file; echo b > old/b; touch file/f src/deep/x.log; git init -q nested; touch nested/n";
  const model = await lab.model({
    edit: [
      shell(
        `${KIND}; git status --porcelain; cat node_modules/p/index.js; echo mine > node_modules/p/index.js; ${edits}`,
      ),
      () =>
        Promise.resolve(sh("mkdir node_modules/new")).then(() => shell("ls node_modules; cat node_modules/p/index.js")),
      finish(),
    ],
    mover: [
      shell(`git mv src lib && ${KIND}`),
      () => until(() => lab.said("edit", "outcome").length > 0).then(() => finish()),
    ],
    script: [
      shell("perl -e 'rename q(doc), q(docs) or die $!'"),
      shell("perl -e 'rename q(doc), q(docs) or die $!' && echo moved"),
      finish(),
    ],
    checked: [together(call("write", { path: "note", content: "n" }), finish())],
  });
  const check = "test -f note && perl -e 'rename q(tmp), q(t) or die $!; rename q(t), q(tmp)'";
  const clones = { edit: "g", mover: "g", script: "g", checked: { goal: "g", check } };
  const { code } = await lab.run(JSON.stringify({ workspace: { branch: "b" }, clones }));
  expect(code).toBe(0);
  expect(model.turnsOf("edit")[1].news).toMatch(/^1\ntheirs\n/);
  expect(model.turnsOf("edit")[2].news).toMatch(/^new\s+p\nmine\n/);
  expect(model.turnsOf("mover")[1].news).toMatch(/^0\n/);
  expect([model.turnsOf("script")[1].news, model.turnsOf("script")[2].news]).toEqual([
    expect.stringContaining("try again"),
    expect.stringContaining("moved"),
  ]);
  expect(sh("git ls-tree -r --name-only b | grep -v ^many").split("\n")).toEqual([
    ".gitignore",
    "docs/a",
    "file/f",
    "lib/a",
    "lib/deep/.gitignore",
    "nested/n",
    "note",
    "old/b",
    "tmp/a",
  ]);
  expect([sh("git ls-tree -r b many | wc -l"), lab.read("node_modules/p/index.js")]).toEqual(["1900", "theirs\n"]);
  expect(lab.leftovers()).toEqual([]);
});
