import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { aborted, Redactor, settlesWithin } from "@roslin/base";
import { createContext } from "@roslin/daemon";
import { INLINE_CHARS } from "@roslin/protocol";
import { withDotenv } from "@roslin/system";
import { tempFolder } from "@roslin/testkit";
import { expect, onTestFinished, test } from "vitest";
import { Chat } from "../src/chat/chat.ts";
import { readMentions } from "../src/chat/mentions.ts";
import { composeMessage, typedPart } from "../src/chat/message.ts";
import { chooseChatWorkspace } from "../src/chat/open.ts";
import { runInShell } from "../src/chat/shell.ts";

const KEY = "sk-0123456789abcdef";
const ENV = { PATH: process.env.PATH };

function workspaceWith(files = {}) {
  const root = tempFolder();
  const folder = join(root, "work");
  mkdirSync(folder);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return { folder, hidden: [join(folder, "src/keys")], redactor: new Redactor([KEY]) };
}

const mentioned = async (text, workspace) =>
  Object.fromEntries(
    (await readMentions(text, workspace)).map(({ path, attachment, refusal }) => [path, attachment?.text ?? refusal]),
  );

test("@path reads a file or lists a folder, and any other @ is text", async () => {
  const files = {
    a: `key ${KEY}`,
    "b c": "B",
    "x.test": "",
    "src/d/e": "",
    "src/f": "",
    "src/.env": "",
    "src/keys": "",
  };
  expect(await mentioned('See (@a), @"b c" and @src. Ask me@x.test or @nobody, @a', workspaceWith(files))).toEqual({
    a: "key [redacted]",
    "b c": "B",
    src: "d/\nf",
  });
});

test("@path refuses what is hidden, outside the workspace or not text", async () => {
  const workspace = workspaceWith({ ".env": "s", ".git/config": "s", "src/keys": "s", "../out": "s", bin: "\0" });
  for (const [name, target] of Object.entries({ up: "..", env: ".env", ".alias": "bin" }))
    symlinkSync(target, join(workspace.folder, name));
  execFileSync("mkfifo", [join(workspace.folder, "pipe")]);
  const [hidden, outside] = ["is hidden", "outside the workspace"].map((why) => expect.stringContaining(why));
  const expected = {
    ".env": hidden,
    ".git/config": hidden,
    "src/keys": hidden,
    env: hidden,
    ".alias": hidden,
    "../out": outside,
    "up/out": outside,
    bin: expect.stringContaining("not UTF-8 text"),
    pipe: expect.stringContaining("neither a file nor a folder"),
  };
  expect(await mentioned(`@${Object.keys(expected).join(" @")}`, workspace)).toEqual(expected);
});

test("attachments share a message's room, and say where they are cut", () => {
  const message = composeMessage("Look", [
    { about: "file", text: "f".repeat(50_000), keep: "start" },
    { about: "output", text: `${"o".repeat(50_000)}error`, keep: "ends" },
    { about: "short", text: "whole", keep: "start" },
  ]);
  expect([message.length <= INLINE_CHARS, message.length > INLINE_CHARS - 500]).toEqual([true, true]);
  expect(message).toMatch(/^Look\n.*f\n\[That is only the start.*error\n\[The middle is left out.*>\nwhole\n</s);
  expect([typedPart(message), typedPart(message.replace(/\s+/g, " "))]).toEqual(["Look", "Look"]);
});

test("a user's command gets no variable of a .env, and its output is ordered, masked and bounded", async () => {
  const env = withDotenv({ ...ENV, KEY }, { FROM_FILE: "set" }, ".env");
  let shown = "";
  const onOutput = (text) => {
    shown += text;
  };
  const command = 'cat a; echo "[$FROM_FILE]" >&2; echo $KEY; cat; seq 100000; exit 3';
  const { exitCode, output } = await runInShell(command, workspaceWith({ a: "A\n" }), env, { onOutput });
  for (const text of [shown, output]) expect(text).toMatch(/^A\n\[\]\n\[redacted\]\n1\n.*\n100000\n$/s);
  expect([exitCode, output.length < 20_000]).toEqual([3, true]);
});

test("a user's command can be stopped", async () => {
  const stop = new AbortController();
  const options = { signal: stop.signal, onOutput: () => stop.abort() };
  expect(await runInShell("echo begun; sleep 600", workspaceWith(), ENV, options)).toEqual({
    exitCode: null,
    ending: "was killed by SIGTERM",
    output: "begun\n",
  });
});

test("a repository is offered only if nothing else settles a chat's workspace", async () => {
  const { folder } = workspaceWith();
  const chatIn = (workspace) => ({ chat: true, goal: "chat", workspace });
  const choose = async ({ swarms = [], HOME = dirname(folder), answer = true, ...options } = {}) => {
    let isAsked = false;
    const offer = async () => {
      isAsked = true;
      return answer;
    };
    const client = { context: createContext(folder, { ...ENV, HOME }, () => {}), list: async () => swarms };
    return [await chooseChatWorkspace(client, options, offer), isAsked];
  };
  expect(await choose()).toEqual([undefined, false]);
  execFileSync("git", ["init", "-q", folder]);
  expect(await choose()).toEqual([folder, true]);
  expect(await choose({ answer: false })).toEqual([undefined, true]);
  expect(await choose({ swarms: [chatIn(folder)] })).toEqual([folder, false]);
  expect(await choose({ swarms: [chatIn(folder)], new: true })).toEqual([folder, true]);
  expect(await choose({ workspace: "w" })).toEqual(["w", false]);
  for (const settled of [
    { swarms: [chatIn(join(folder, "workspace"))] },
    { HOME: folder },
    { name: "n" },
    { file: "f" },
  ])
    expect(await choose(settled)).toEqual([undefined, false]);
});

/** Waits for the turn of a chat whose question nobody answers. */
function waitUnanswered(answerTimeMs) {
  const asker = { spec: { name: "lead" }, question: { number: 1, question: { kind: "question", to: null } } };
  const state = { stalled: true, clones: new Map([["lead", asker]]), limits: { answerTimeMs } };
  const follow = async (_log, _key, isOver, _onLine, signal) => {
    if (!isOver(state)) await aborted(signal);
    return state;
  };
  const leaving = new AbortController();
  onTestFinished(() => leaving.abort());
  return new Chat(null, { bus: { log() {} }, follow }, {}, null).waitForTurn(() => {}, leaving.signal);
}

test("a chat's answer_time runs out, even after a garbage collection", async () => {
  const turn = waitUnanswered(200);
  await new Promise(setImmediate);
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  expect(await turn).toMatchObject({ isReady: false });
});

test("a chat's answer_time of a month does not run out at once", async () => {
  expect(await settlesWithin(waitUnanswered(30 * 86_400_000), 20)).toBe(false);
});
