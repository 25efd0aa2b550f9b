import { readdirSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@roslin/testkit";
import { expect, onTestFinished, test } from "vitest";
import { OutputFile } from "../src/terminal/output-file.ts";
import { OutputFolder } from "../src/terminal/output-folder.ts";

/** The room that is made for each new file. */
const ROOM = 16 * 1024 * 1024;

function setUp(keptBytes) {
  const path = tempFolder();
  const folder = new OutputFolder(path, ROOM + keptBytes);
  const open = (name) => {
    const file = new OutputFile(folder, name, "/output");
    file.write("x".repeat(5000));
    onTestFinished(() => file.close());
    return file;
  };
  return { path, open, names: () => readdirSync(path).sort() };
}

test("the output that was written longest ago makes room, even if an earlier runner wrote it", () => {
  const { path, open, names } = setUp(15_001);
  for (const [name, time] of Object.entries({ newer: 2, older: 1 })) {
    writeFileSync(join(path, name), "x".repeat(5000));
    utimesSync(join(path, name), time, time);
  }
  const job = open("job");
  open("a");
  open("b");
  expect(names()).toEqual(["a", "b", "job", "newer"]);
  job.write("x");
  open("c");
  open("d");
  expect(names()).toEqual(["b", "c", "d", "job"]);
});

test("a new file of output looks at no earlier one", () => {
  const { path, open, names } = setUp(ROOM);
  open("first");
  // To examine this would fail, and the next file would not be written.
  symlinkSync("nowhere", join(path, "trap"));
  open("second");
  expect(names()).toEqual(["first", "second", "trap"]);
});
