import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Disk } from "../src/workspaces/disk.ts";

/** A disk whose `sync` runs `script`, and then notes the process that started it. */
function diskWith(script = "") {
  // The usual temporary folder may be in memory, where there is nothing to flush.
  const folder = mkdtempSync("/var/tmp/roslin 'disk' $HOME-");
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "sync"), `#!/bin/sh\ncd "$2"\n${script}\necho $PPID >> flushes`, { mode: 0o755 });
  const log = join(folder, "flushes");
  const flushes = () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n").map(Number) : []);
  return { disk: new Disk(folder, { PATH: folder }), flushes };
}

test("callers that wait share one flush, and one shell starts them all", async () => {
  const { disk, flushes } = diskWith();
  await Promise.all([disk.flush(), disk.flush(), disk.flush()]);
  await disk.flush();
  const [shell] = flushes();
  expect(flushes()).toEqual([shell, shell]);
  expect(shell).not.toBe(process.pid);
});

test("a flush whose shell is killed is done all the same, and the next has a new shell", async () => {
  const { disk, flushes } = diskWith("[ -e killed ] || { : > killed; kill -KILL $PPID; exit; }");
  await disk.flush();
  expect(flushes()).toEqual([process.pid]);
  await disk.flush();
  expect(flushes().map((parent) => parent === process.pid)).toEqual([true, false]);
});
