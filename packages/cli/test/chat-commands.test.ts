import { Writable } from "node:stream";
import { expect, test } from "vitest";
import { Console } from "../src/console.ts";
import { findCommand } from "../src/interactive/chat-commands.ts";

/** What a command prints, given those methods of the chat that it calls. */
async function printed(line, chat = {}) {
  let text = "";
  const write = (chunk, _encoding, done) => {
    text += chunk;
    done();
  };
  const console = new Console({ stdin: () => ({}), stdout: new Writable(), stderr: new Writable({ write }) }, {});
  await findCommand(line)({ chat, console, requireIdle() {} });
  return text;
}

test("only the listed words are commands, and none ignores an argument", async () => {
  expect(["/etc/hosts is wrong", "/costs", "say /help"].map(findCommand)).toEqual([undefined, undefined, undefined]);
  await expect(printed("/clear the cache")).rejects.toThrow("/clear takes no argument");
  await expect(printed("!")).rejects.toThrow("Put a command after");
  expect(await printed("/help")).toMatch(/\/diff.*\/undo.*\/cost.*\/model.*\/compact.*\/clear.*!COMMAND.*@PATH/s);
});

test("/diff shows the patch and counts its lines", async () => {
  const files = [
    { path: "a", how: "changed", added: 1, removed: 0 },
    { path: "b.png", how: "added", added: null, removed: null },
  ];
  const swarm = { diff: async () => ({ files, patch: "@@ -0,0 +1 @@\n+x\n" }) };
  expect(await printed("/diff", { swarm })).toBe("@@ -0,0 +1 @@\n+x\n\na      +1\nb.png  binary added\n");
});

test("/undo says what it did, or why it did nothing", async () => {
  const undoing = (how) => ({ undo: async () => ({ written: [], deleted: [], kept: [], saved: null, ...how }) });
  expect(await printed("/undo", undoing({ written: ["a"], deleted: ["b"], saved: "/s" }))).toBe(
    "Restored a.\nDeleted b.\nWhat that replaced is saved in /s\n",
  );
  await expect(printed("/undo", undoing({ kept: [{ path: "a" }] }))).rejects.toThrow(/Nothing was undone.* of a\./);
});

test("/cost shows dollars if the price is known", async () => {
  const costing = (usd) => ({
    swarm: { status: async () => ({ tokens: { input: 2000, output: 5, cached: 0 }, usd }) },
  });
  expect(await printed("/cost", costing(0.25))).toBe("2,000 tokens in, 5 out, $0.25.\n");
  expect(await printed("/cost", costing(null))).toBe("2,000 tokens in, 5 out, price unknown.\n");
});
