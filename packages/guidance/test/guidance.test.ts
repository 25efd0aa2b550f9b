import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tempFolder } from "@roslin/testkit";
import { Folder } from "@roslin/workspace";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { importsIn } from "../src/imports.ts";
import {
  findSkills,
  fitGuides,
  fitSkills,
  GuideReader,
  packAbove,
  packSkills,
  parseBundle,
  Tree,
  unpack,
} from "../src/index.ts";
import { parseSkill } from "../src/skill-file.ts";

const scratch = tempFolder(afterAll);

/** Makes a folder of these files. A content of "-> TARGET" is a link. */
function folderOf(files) {
  const root = mkdtempSync(join(scratch, "f"));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (String(content).startsWith("-> ")) symlinkSync(content.slice(3).replace("$ROOT", root), join(root, path));
    else writeFileSync(join(root, path), content, { mode: path.endsWith(".sh") ? 0o755 : 0o644 });
  }
  return root;
}

/** The folder `w` among these files, as a workspace whose .env is hidden. */
function workspaceOf(files) {
  const root = join(folderOf(files), "w");
  return new Tree(new Folder(root), { name: "the workspace", roots: [root], isPrivate: (path) => path === ".env" });
}

function read(files, folders = [""], known = []) {
  const reader = new GuideReader(workspaceOf(files), known);
  for (const folder of folders) reader.addFolder(folder);
  return { shown: reader.guides.map(({ path, text }) => `${path}: ${text}`), warnings: reader.warnings };
}

const skill = (name, description = `Does ${name}.`) => `---\nname: ${name}\ndescription: ${description}\n---\nBody\n`;

describe("a folder's instructions", () => {
  test.each([
    [{ "w/AGENTS.md": "a", "w/CLAUDE.md": "c" }, ["AGENTS.md: a"]],
    [{ "w/CLAUDE.md": "c", "w/.claude/CLAUDE.md": "d" }, ["CLAUDE.md: c"]],
    [{ "w/.claude/CLAUDE.md": "d" }, [".claude/CLAUDE.md: d"]],
    [{ "w/AGENTS.md": " \n", "w/CLAUDE.md": "c" }, ["CLAUDE.md: c"]],
    [{ "w/AGENTS.md/x": "a folder" }, []],
    [{ "w/AGENTS.md": "-> AGENTS.md" }, []],
    [{ "w/AGENTS.md": "-> docs/rules.md", "w/docs/rules.md": "r" }, ["AGENTS.md: r"]],
    [{ "w/AGENTS.md": "-> $ROOT/w/rules.md", "w/rules.md": "r" }, ["AGENTS.md: r"]],
    [{ "w/AGENTS.md": "@CLAUDE.md\n", "w/CLAUDE.md": "c" }, ["CLAUDE.md: c"]],
    [{ "w/AGENTS.md": "See @README.md too", "w/README.md": "r" }, ["AGENTS.md: See @README.md too"]],
    [{ "w/CLAUDE.md": Buffer.from("\ufeff@a.md\r\n", "utf16le"), "w/a.md": "\ufeffé\r\nb\r\n" }, ["a.md: é\nb"]],
    [
      { "w/CLAUDE.md": "Read @d/a.md. Ask @bob of @/lib", "w/d/a.md": "A @b.md", "w/d/b.md": "B @../CLAUDE.md" },
      ["CLAUDE.md: Read @d/a.md. Ask @bob of @/lib", "d/a.md: A @b.md", "d/b.md: B @../CLAUDE.md"],
    ],
  ])("%j", (files, shown) => expect(read(files)).toEqual({ shown, warnings: [] }));

  test("are not repeated by a sub-folder that imports them or links to them", () => {
    const files = { "w/AGENTS.md": "a", "w/x/CLAUDE.md": "@../AGENTS.md", "w/y/AGENTS.md": "-> ../AGENTS.md" };
    expect(read(files, ["", "x", "y"])).toEqual({ shown: ["AGENTS.md: a"], warnings: [] });
    expect(read({ "w/CLAUDE.md": "@../AGENTS.md" }, [""], ["../AGENTS.md"])).toEqual({ shown: [], warnings: [] });
  });

  test.each([
    [{ "w/AGENTS.md": "-> ../key" }, "AGENTS.md is left out, because it leads out of the workspace"],
    [{ "w/AGENTS.md": "-> $ROOT/key" }, "leads out"],
    [{ "w/AGENTS.md": "-> $ROOT/w/../key" }, "leads out"],
    [{ "w/AGENTS.md": "-> $ROOT/w2/key", "w2/key": "SECRET" }, "leads out"],
    [{ "w/AGENTS.md": "-> up/key", "w/up": "-> .." }, "leads out"],
    [{ "w/AGENTS.md": "-> .env" }, "AGENTS.md is left out, because it leads to a private file"],
    [{ "w/CLAUDE.md": "@../key" }, "@../key in CLAUDE.md is left out, because it leads out of the workspace"],
    [{ "w/CLAUDE.md": "@~/key" }, "leads out"],
    [{ "w/CLAUDE.md": "@a.md", "w/a.md": "-> .env" }, "private"],
    [{ "w/CLAUDE.md": "@a.png", "w/a.png": Buffer.from([0x89, 0, 1]) }, "a.png is not UTF-8 text"],
  ])("leave out what is not the project's text: %j", (files, warning) => {
    const { shown, warnings } = read({ key: "SECRET", "w/.env": "SECRET", ...files });
    expect([shown.join().includes("SECRET"), warnings]).toEqual([false, [expect.stringContaining(warning)]]);
  });

  test("import nothing from .git, and go five deep", () => {
    expect(read({ "w/CLAUDE.md": "@.git/config", "w/.git/config": "x" }).shown).toEqual(["CLAUDE.md: @.git/config"]);
    const chain = Object.fromEntries([1, 2, 3, 4, 5, 6].map((at) => [`w/${at}`, `and @${at + 1}`]));
    const { shown, warnings } = read({ "w/CLAUDE.md": "@1", ...chain });
    expect([shown.at(-1), warnings]).toEqual(["5: and @6", ["@6 in 5 is left out, because imports go only 5 deep"]]);
  });
});

test("an import is an @ that begins a word, outside code and comments", () => {
  const text = "@a, me@b `@c` (see @d\\ e.md#top)\n````\n```\n@f\n````\n<!-- @g\n@h --> @i\n~~~\n@j\n~~~\n- @k";
  expect([importsIn(text, "anywhere"), importsIn(text, "alone")]).toEqual([
    ["a", "d e.md", "i", "k"],
    ["i", "k"],
  ]);
  const unit = fc.constantFrom("@", "a", "/", " ", "\n", "`", ".", "#", "<!--", "-->");
  fc.assert(
    fc.property(fc.string({ unit }), (any) => {
      expect(importsIn(`~~~\n${any}\n~~~\n@z`, "anywhere")).toEqual(["z"]);
      for (const path of importsIn(any, "anywhere")) expect(any).toContain(`@${path}`);
    }),
  );
});

describe("a SKILL.md", () => {
  const parse = (text) => parseSkill(text, "pdf", "pdf/SKILL.md");

  test.each([
    ["name: pdf\ndescription: >\n  Fill\n  forms.\nmetadata: {v: 1}", "Fill forms."],
    ['name: "pdf"\ndescription: |-\n  Fill\n  ---\n  forms.', "Fill --- forms."],
    ["name: pdf\ndescription: Use when: it is a PDF\nargument-hint: [a] [b]", "Use when: it is a PDF"],
    ["name:\u00a0pdf\ndescription:\u00a0Pasted.", "Pasted."],
    ["name: pdf\ndescription: 2048", "2048"],
  ])("gives its description: %j", (front, description) => {
    expect(parse(`\n--- \n${front}\n---\nBody`)).toEqual({ name: "pdf", description, isManual: false, warnings: [] });
  });

  test.each([
    ["description: d", 'has no "name"'],
    ["name: PDF Tools\ndescription: d", "lowercase letters"],
    ["name: a--b\ndescription: d", "single hyphens"],
    ["name: forms\ndescription: d", "should be that of its folder"],
    [`name: pdf\ndescription: ${"d".repeat(1025)}`, "over 1024 characters"],
  ])("is used, with a warning: %#", (front, warning) => {
    expect(parse(`---\n${front}\n---`).warnings).toEqual([expect.stringContaining(warning)]);
  });

  test.each([
    ["# PDF", "pdf/SKILL.md has no front matter"],
    ["---\nname: pdf\n", "does not end"],
    ["---\n---", 'has no "description"'],
    ["---\nname: pdf\ndescription: [a, b]\n---", '"description" in pdf/SKILL.md is not text'],
    ["---\n- a\n---", "is not a map"],
    ["---\nname: a\nname: b\n---", /is not YAML: .* at line 3/],
    ["---\nname: pdf\ndescription: *b\n---", "is not text"],
    [`---\n${"a: b\n".repeat(4000)}---`, "over 16000 characters"],
  ])("is refused, with the cause: %#", (text, cause) => expect(() => parse(text)).toThrow(cause));

  test("gives one line, or else a message, whatever it holds", () => {
    const unit = fc.constantFrom(
      "name: ",
      "description: ",
      "a",
      "\n",
      "  ",
      '"',
      "[",
      "{",
      "*",
      "&",
      "!",
      "|",
      ": ",
      "- ",
    );
    fc.assert(
      fc.property(fc.string({ unit }), (front) => {
        try {
          expect(parse(`---\n${front}\n---`).description).toMatch(/^.+$/);
        } catch (error) {
          expect(error).toMatchObject({ code: "bad_input", message: expect.stringContaining("pdf/SKILL.md") });
        }
      }),
      { numRuns: 500 },
    );
  });
});

test("a project's skills are listed once each, and a bad one is left out with the cause", () => {
  const tree = workspaceOf({
    "w/.agents/skills/b/SKILL.md": Buffer.from(`\ufeff${skill("b").replaceAll("\n", "\r\n")}`, "utf16le"),
    "w/.agents/skills/README.md": "Our skills",
    "w/.claude/skills/a/SKILL.md": skill("a"),
    "w/.claude/skills/b/SKILL.md": skill("b", "Shadowed."),
    "w/.claude/skills/b2": "-> ../../.agents/skills/b",
    "w/.claude/skills/bad/SKILL.md": "text",
    "w/.claude/skills/deploy/SKILL.md": skill("deploy", "d\ndisable-model-invocation: true"),
    "w/.claude/skills/lower/skill.md": skill("lower"),
    "w/.claude/skills/out": "-> ../../../out",
    "w/.claude/skills/peek/SKILL.md": "-> ../../../../out/SKILL.md",
    "out/SKILL.md": skill("out"),
  });
  expect(findSkills(tree, "")).toEqual({
    skills: [
      { name: "b", description: "Does b.", file: ".agents/skills/b/SKILL.md" },
      { name: "a", description: "Does a.", file: ".claude/skills/a/SKILL.md" },
    ],
    warnings: [
      "out is left out, because it leads out of the workspace",
      "bad/SKILL.md has no front matter",
      "lower/skill.md has to be named SKILL.md",
      "peek/SKILL.md is not read, because it leads out of the workspace",
    ].map((text) => expect.stringContaining(text)),
  });
});

describe("the skills that a goal names", () => {
  test("are unpacked as they were, without keys or what lies outside", () => {
    const binary = Buffer.from([0, 255, 13, 10]);
    const root = folderOf({
      "s/pdf/SKILL.md": skill("pdf"),
      "s/pdf/bin/fill.sh": "\ufeffecho é\r\n",
      "s/pdf/font": binary,
      "s/pdf/common": "-> ../common",
      "s/pdf/loop": "-> .",
      "s/pdf/key": "-> ../../key",
      "s/pdf/.env": "SECRET",
      "s/pdf/env": "-> .env",
      "s/common/x": "x",
      key: "SECRET",
    });
    const { bundle, warnings } = packSkills(join(root, "s"));
    expect(warnings).toEqual([
      expect.stringMatching(/pdf\/env .* private/),
      expect.stringMatching(/pdf\/key .* leads out/),
    ]);
    const parsed = parseBundle(bundle);
    expect(parsed.files.map(({ path }) => path).sort()).toEqual([
      "pdf/SKILL.md",
      "pdf/bin/fill.sh",
      "pdf/common/x",
      "pdf/font",
    ]);

    const target = folderOf({ "pdf/font": "" });
    unpack(parsed, new Folder(target));
    expect(readFileSync(join(target, "pdf/font"))).toEqual(binary);
    expect(readFileSync(join(target, "pdf/bin/fill.sh"), "utf8")).toBe("\ufeffecho é\r\n");
    expect(statSync(join(target, "pdf/bin/fill.sh")).mode & 0o100).toBe(0o100);
  });

  test("may be one skill, by its folder or its file", () => {
    const root = folderOf({ "pdf/SKILL.md": skill("pdf") });
    for (const path of ["pdf", "pdf/SKILL.md"])
      expect(parseBundle(packSkills(join(root, path)).bundle).skills).toEqual([
        { name: "pdf", description: "Does pdf.", file: "pdf/SKILL.md" },
      ]);
  });

  test.each([
    [{}, "There is no folder"],
    [{ "s/x/y": "" }, "nor a folder in it has a SKILL.md"],
    [{ "s/x": "-> ../x", "x/SKILL.md": skill("x") }, 'To use it, name it in "skills"'],
    [{ "s/x/SKILL.md": "---\nname: x\n---" }, 's/x/SKILL.md has no "description"'],
    [{ "s/x/SKILL.md": Buffer.from(skill("x", "café"), "latin1") }, "Save it as UTF-8"],
    [{ "s/SKILL.md": skill("s"), "s/big": "x".repeat(17 * 2 ** 20) }, "pass 16 MiB"],
  ])("are refused with the cause: %#", (files, cause) => {
    expect(() => packSkills(join(folderOf(files), "s"))).toThrow(cause);
  });
});

describe("the folders above a workspace", () => {
  async function above(files, workspace = "repo/a/w") {
    const root = folderOf({ "AGENTS.md": "SECRET", "repo/a/w/f": "", "repo/.gitignore": "*.local\nnew\n", ...files });
    const env = { PATH: process.env.PATH, HOME: root };
    execFileSync("sh", ["-c", "git init -q && git add -A"], { cwd: join(root, "repo"), env, stdio: "pipe" });
    return packAbove(join(root, workspace), [join(root, "repo/hidden.md")], env);
  }
  const files = {
    "repo/CLAUDE.md": "top @style.md @keys.local @hidden.md",
    "repo/style.md": "style",
    "repo/keys.local": "SECRET",
    "repo/hidden.md": "SECRET",
    "repo/a/AGENTS.md": "middle",
    "repo/a/w/AGENTS.md": "own",
    "repo/a/new/f": "",
    "repo/.claude/skills/x/SKILL.md": skill("x", "Far."),
    "repo/a/.agents/skills/x/SKILL.md": skill("x", "Near."),
    "repo/a/.agents/skills/x/key": "-> $ROOT/AGENTS.md",
  };

  test("give their instructions, outermost first, and their skills, but nothing else", async () => {
    const { bundle, warnings } = await above(files);
    const { workspace, guides, skills } = parseBundle(bundle);
    expect([workspace, guides.map(({ path }) => path), skills]).toEqual([
      "a/w",
      ["CLAUDE.md", "style.md", "a/AGENTS.md"],
      [{ name: "x", description: "Near.", file: "a/.agents/skills/x/SKILL.md" }],
    ]);
    expect([bundle.includes("SECRET"), warnings.length]).toEqual([false, 3]);
  });

  test.each(["repo", "repo/a/new", "repo/absent"])("give nothing to %s", async (workspace) => {
    expect(await above(files, workspace)).toEqual({ bundle: null, warnings: [] });
  });
});

test("files and skills fit their room, and the longest are cut first", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(900), { maxLength: 12 }), fc.integer({ min: 100, max: 4000 }), (lengths, room) => {
      const texts = lengths.map((length) => "x".repeat(length));
      const { guides } = fitGuides(
        texts.map((text) => ({ path: "p", text })),
        room,
      );
      const total = guides.reduce((sum, { text }) => sum + text.length, 0);
      expect(total).toBeLessThanOrEqual(room);
      if (guides.some(({ isCut }) => isCut)) expect(total).toBeGreaterThan(room - lengths.length);
      for (const [at, { isCut }] of guides.entries()) expect(isCut).toBe(guides[at].text !== texts[at]);

      const { skills, warnings } = fitSkills(
        texts.map((description) => ({ name: "n", file: "f", description })),
        room,
      );
      expect(skills.reduce((sum, { description }) => sum + 2 + description.length, 0)).toBeLessThanOrEqual(room);
      expect(warnings.length).toBe(Number(skills.length < texts.length));
    }),
  );
});
