import { randomInt } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { KEY, Lab, needsSandbox, processesWith, Rig, sandboxKinds, skipFor, until } from "@roslin/testkit";
import { afterAll, test as base, beforeAll, describe, expect } from "vitest";

let lab: Lab;
let rig: Rig;
beforeAll(async () => {
  lab = new Lab("host");
  lab.write(".env", `OPENAI_API_KEY=${KEY}\n`);
  rig = await Rig.start(lab.context);
});
afterAll(async () => {
  await rig.close();
  await lab.close();
});

/** A sleep that no other test has, so that it can be found from outside. */
const uniqueSleep = () => `sleep 9${randomInt(1e8)}`;

describe.for(sandboxKinds())("%s", (kind) => {
  const test = base.extend({
    workspace: async ({ task, skip }, use) => {
      needsSandbox(skip, kind);
      mkdirSync(lab.path(task.id));
      await use(lab.path(task.id));
    },
    box: async ({ workspace }, use) => {
      const box = rig.seat(workspace, { kind });
      await use(box);
      await box.call("leave", { state: "none" });
    },
  });
  const needs = async (box, skip, program) =>
    skipFor(
      skip,
      (await box.run(`command -v ${program}`)).exitCode !== 0 && `there is no ${program} in the ${kind} sandbox`,
    );

  test("a command runs on a terminal, and its exit code and both its streams come back", async ({ box }) => {
    const result = await box.run("test -t 0 && test -t 1 && echo out && echo err >&2; (exit 7)");
    expect(result).toMatchObject({ state: "exited", exitCode: 7, text: "out\nerr", job: null });
  });

  test("a server in the foreground becomes a job, and the next command runs beside it", async ({ box }) => {
    await box.run("true");
    const server = await box.run("echo listening; until [ -e stop ]; do sleep 0.1; done; echo bye", { waitMs: 300 });
    expect(server).toMatchObject({ state: "running", job: 1, waiting: false });
    expect(await box.run("echo next")).toMatchObject({ exitCode: 0, text: "next" });
    const ending = box.job();
    await box.run("touch stop");
    const ended = await ending;
    expect(ended).toMatchObject({ state: "exited", exitCode: 0 });
    expect(`${server.text}\n${ended.text}`.trim()).toBe("listening\nbye");
  });

  test("a background process lives on, and its later output is not another command's", async ({ box }) => {
    const first = await box.run("(until [ -e go ]; do sleep 0.05; done; echo late; touch said) & echo up");
    expect(first).toMatchObject({ state: "exited", exitCode: 0, text: "up", job: 1 });
    expect((await box.run("touch go; until [ -e said ]; do sleep 0.05; done; echo mine")).text).toBe("mine");
    expect((await box.job()).text).toBe("late");
  });

  test("a program that waits for input is noticed, and can be answered", async ({ box, skip }) => {
    skipFor(skip, process.platform !== "linux" && "only Linux says what a process waits for");
    expect(await box.run("read -p 'go on? ' x; echo got $x")).toMatchObject({ waiting: true, text: "go on?" });
    expect(await box.job({ input: "y" })).toMatchObject({ exitCode: 0, text: "y\ngot y" });

    const password = "printf 'Password: ' >/dev/tty; read -s p </dev/tty; echo ${#p} letters";
    expect(await box.run(password)).toMatchObject({ waiting: true, text: "Password:" });
    expect(await box.job({ input: "hunter2" })).toMatchObject({ exitCode: 0, text: "7 letters" });

    expect(await box.run("cat")).toMatchObject({ state: "running", waiting: true });
    expect(await box.job({ input: "^D" })).toMatchObject({ exitCode: 0 });
    expect(await box.run("cat; cat")).toMatchObject({ state: "running", waiting: true });
    expect(await box.job({ input: "^C" })).toMatchObject({ exitCode: 130 });
  });

  test("a Python REPL can be talked to", async ({ box, skip }) => {
    await needs(box, skip, "python3");
    expect(await box.run("python3 -q")).toMatchObject({ waiting: true, text: ">>>" });
    expect(await box.job({ input: "6 * 7" })).toMatchObject({ waiting: true, text: "6 * 7\n42\n>>>" });
    expect(await box.job({ input: "exit(3)" })).toMatchObject({ exitCode: 3 });
  });

  test("a program that is merely slow or quiet is left to finish", async ({ box }) => {
    expect(await box.run("printf 'working... '; sleep 2 | cat; echo done")).toMatchObject({
      exitCode: 0,
      text: "working... done",
    });
  });

  test("with nobody to answer, a prompt gets the end of input", async ({ box }) => {
    expect(await box.run("read -p 'sure? ' x || echo no answer", { attended: false })).toMatchObject({
      text: "sure? no answer",
    });
  });

  test("there is no pager and no editor", async ({ box, skip }) => {
    await needs(box, skip, "git");
    await box.run("git init -q; git config user.name a; git config user.email a@example.com");
    await box.run("for n in $(seq 30); do git commit -q --allow-empty -m $n; done");
    expect(await box.run("git log")).toMatchObject({ state: "exited", exitCode: 0 });
    expect(await box.run("git commit --allow-empty")).toMatchObject({
      exitCode: 1,
      text: expect.stringContaining("empty commit message"),
    });
    expect(await box.run("man ls")).toMatchObject({ state: "exited" });
  });

  test("the folder and exports survive whatever a command does to its shell", async ({ box }) => {
    const upheavals = {
      "set -euo pipefail; false; echo unreachable": 1,
      "exit 3": 3,
      "exec sh -c 'exit 4'": 4,
      "PS1='> '; set -x": 0,
      "trap 'echo mine' EXIT": 0,
      "trap 'echo mine' EXIT; exit 5": 5,
      "exec >/dev/null 2>&1; stty raw -echo": 0,
      "kill $$; set -C": 0,
    };
    for (const [at, [upheaval, exitCode]] of Object.entries(upheavals).entries()) {
      expect(await box.run(`mkdir 'd ${at}'; cd 'd ${at}'; export N='${at} "x"'; ${upheaval}`), upheaval).toMatchObject(
        { exitCode },
      );
      expect((await box.run('echo "${PWD##*/}/$N"; cd ..')).text, upheaval).toBe(`d ${at}/${at} "x"`);
    }
    await box.run("unset N PAGER");
    expect((await box.run("echo ${N-no} ${PAGER-no}")).text).toBe("no no");
  });

  test("after `exec sh` or the death of the resident shell, the next command works", async ({ box }) => {
    await box.run("mkdir a; cd a; export A=1");
    expect(await box.run("exec sh")).toMatchObject({ state: "running", waiting: true });
    expect(await box.run("kill -9 $$")).toMatchObject({ state: "exited", exitCode: 137 });
    expect((await box.run("echo ${PWD##*/} $A")).text).toBe("a 1");
  });

  test("a virtual environment stays active", async ({ box, skip }) => {
    await needs(box, skip, "python3");
    expect(await box.run("python3 -m venv --without-pip v && . v/bin/activate")).toMatchObject({ exitCode: 0 });
    expect((await box.run("command -v python")).text).toMatch(/\/v\/bin\/python$/);
  });

  test("a job that ends late does not undo a later cd, and a check sees none of it", async ({ box }) => {
    await box.run("mkdir old new; true");
    await box.run("cd old; until [ -e ../go ]; do sleep 0.05; done", { waitMs: 200 });
    await box.run("cd new; export A=1; touch ../go");
    await box.job();
    expect((await box.run("echo ${PWD##*/}")).text).toBe("new");
    expect((await box.run("ls -d new; echo ${A-unset}; cd /", { fresh: true })).text).toBe("new\nunset");
    expect((await box.run("echo ${PWD##*/}")).text).toBe("new");
  });

  test("only the shell parses a command, and a syntax error is a result", async ({ box }) => {
    expect((await box.run("cat <<'END'\n$a `b` \\c!\nEND")).text).toBe("$a `b` \\c!");
    expect((await box.run("echo hi # note")).text).toBe("hi");
    expect(await box.run("echo 'unclosed")).toMatchObject({
      exitCode: 2,
      text: expect.stringContaining("unexpected EOF"),
    });
    expect((await box.run("echo fine")).text).toBe("fine");
  });

  test("a long line and a very long command arrive whole", async ({ box }) => {
    for (const length of [6000, 200_000, 2_000_000]) {
      expect((await box.run(`x=${"a".repeat(length)}; echo \${#x}`)).text).toBe(String(length));
    }
  });

  test("a flood is cut to a head and a tail, with a count and a capped file", async ({ box }) => {
    const { output, exitCode } = await box.run(
      "echo first; yes 'a line of a flood that goes on and on and on' | head -c 40000000; echo; echo last",
    );
    expect(exitCode).toBe(0);
    expect(output.head).toMatch(/^first\na line/);
    expect(output.tail).toMatch(/\nlast$/);
    expect(output.head.length + output.tail.length).toBeLessThanOrEqual(8000);
    expect(Math.abs(output.omitted + output.head.length + output.tail.length - 40_000_012)).toBeLessThan(10);
    expect((await box.run(`wc -c < '${output.file}'`)).text.trim()).toBe(String(16 * 1024 * 1024));
  });

  test("what was left out can be searched", async ({ box }) => {
    const { output } = await box.run("seq 20000");
    expect((await box.run(`grep -c '^10000$' '${output.file}'; wc -l < '${output.file}' | tr -d ' '`)).text).toBe(
      "1\n20000",
    );
  });

  test("binary output is well-formed text, and a character split between reads is whole", async ({ box }) => {
    const { output } = await box.run("printf 'a\\0b\\377'; head -c 300000 /dev/urandom");
    expect((output.head + output.tail).isWellFormed()).toBe(true);
    expect(output.head + output.tail).not.toMatch(/[^\P{Cc}\n\t]/u);
    expect((await box.run("printf '\\360\\237'; sleep 0.1; printf '\\230\\200'")).text).toBe("😀");
  });

  test("the model reads what a person would see at the end", async ({ box }) => {
    const bar = `awk 'BEGIN { for (n = 0; n <= 100000; n++) printf "\\r\\033[32mfetched %d\\033[0m", n }'; echo`;
    expect((await box.run(bar)).output).toMatchObject({ head: "fetched 100000", omitted: 0 });
    expect((await box.run("printf 'one\\ntwo\\n\\033[2A\\033[2Kuno\\n\\n'")).text).toBe("uno\ntwo");
  });

  test("killing a job ends all of its processes, even those that ignore the request", async ({ box }) => {
    const [plain, stubborn, grouped] = [uniqueSleep(), uniqueSleep(), uniqueSleep()];
    await box.run(
      `(${plain}; touch late) & (trap '' TERM HUP; ${stubborn}) & bash -c 'set -m; ${grouped} & wait' & wait`,
      { waitMs: 0 },
    );
    const alive = async () =>
      (await box.run("ps -eo args | grep ^sleep")).text
        .split("\n")
        .filter((line) => [plain, stubborn, grouped].includes(line));
    await until(async () => (await alive()).length === 3);
    expect(await box.job({ kill: true })).toMatchObject({ state: "killed" });
    await until(async () => (await alive()).length === 0);
    expect((await box.run("ls")).text).toBe("");
  });

  test("a command that is asked for twice runs once", async ({ box, workspace }) => {
    const command = "echo x >> n; sleep 0.3; echo result";
    const twice = await Promise.all([box.run(command, { id: "same" }), box.run(command, { id: "same" })]);
    box.epoch += 1;
    expect([...twice, await box.run(command, { id: "same" })].map(({ text }) => text)).toEqual([
      "result",
      "result",
      "result",
    ]);
    expect(readFileSync(`${workspace}/n`, "utf8")).toBe("x\n");
  });

  test("an earlier life of a clone is refused", async ({ box, workspace }) => {
    box.epoch = 2;
    await box.run("true");
    await expect(box.run("touch zombie", { epoch: 1 })).rejects.toMatchObject({ code: "fenced" });
    expect(existsSync(`${workspace}/zombie`)).toBe(false);
  });

  test("a parked clone's sandbox stops unless a daemon runs, and its state is kept", async ({ box }) => {
    const daemon = uniqueSleep();
    const park = async () => {
      await box.call("leave", { state: "idle" });
      box.epoch += 1;
    };
    await box.run("mkdir a; cd a; export A=1; echo kept > ~/note");
    await park();
    expect((await box.run("echo ${PWD##*/} $A $(cat ~/note)")).text).toBe("a 1 kept");
    await box.run(`perl -MPOSIX -e 'fork and exit; setsid; exec qw(${daemon})' </dev/null >/dev/null 2>&1`);
    await until(async () => (await box.run("ps -eo args | grep ^sleep")).text.includes(daemon));
    await park();
    expect((await box.run("ps -eo args | grep ^sleep")).text).toContain(daemon);
    await box.call("leave", { state: "none" });
    expect(processesWith(daemon)).toEqual([]);
  });

  test("a fresh sandbox keeps only the workspace", async ({ box }) => {
    await box.run("echo kept > file; echo lost > ~/note; export PATH=/nowhere; cd /");
    await box.call("renew");
    expect((await box.run("cat file; ls ~")).text).toBe("kept");
  });

  test("read, write and edit see what the shell sees", async ({ box }) => {
    const read = (path, firstLine = 1) => box.file({ action: "read", path, firstLine, maxChars: 20 });
    await box.run(
      "mkdir sub; cd sub; printf 'a\\r\\nb\\r\\nb\\r\\n' > dos; printf '\\0' > bin; mkfifo pipe; seq 100 > ~/long",
    );
    const odd = "-n it's $(odd)/é.txt";
    expect(await box.file({ action: "write", path: odd, content: "x $& 'y'\n" })).toEqual({
      state: "written",
      bytes: 9,
    });
    await box.file({ action: "edit", path: odd, old: "x", new: "$&$1" });
    expect((await box.run("cat ./-n*/*")).text).toBe("$&$1 $& 'y'");

    expect(await box.file({ action: "edit", path: "dos", old: "b", new: "c" })).toEqual({
      state: "ambiguous",
      matches: 2,
    });
    expect(await box.file({ action: "edit", path: "dos", old: "z", new: "c" })).toMatchObject({ why: "no_match" });
    await box.file({ action: "edit", path: "../sub/dos", old: "a\nb", new: "c\nd" });
    expect(await read("dos")).toMatchObject({ text: "c\r\nd\r\nb\r\n", nextLine: null });
    expect(await read("~/long", 10)).toMatchObject({ text: "10\n11\n12\n13\n14\n15", nextLine: 16 });
    const refusals = await Promise.all(["nothing", "bin", "pipe", "."].map(async (path) => (await read(path)).why));
    expect(refusals).toEqual(["missing", "binary", "not_a_file", "not_a_file"]);
  });

  test("no key is shown, even in a workspace that holds Roslin's own .env and home", async ({ workspace: _ }) => {
    const box = rig.seat(lab.folder, { kind });
    const { text } = await box.run(
      `env; cat .env; grep --color=always test .env; printf ${KEY.slice(0, 9)}; sleep 0.1; echo ${KEY.slice(9)}`,
    );
    const file = await box.file({ action: "read", path: ".env", firstLine: 1, maxChars: 1000 });
    expect(text).toMatch(/\[redacted\]$/);
    expect(text + file.text).not.toContain(KEY);
    if (kind !== "host") expect((await box.run("wc -c < .env; ls home")).text).toBe("0");
    await box.call("leave", { state: "none" });
  });

  test("no other sandbox's terminal is among a clone's descriptors", async ({ box, workspace, skip }) => {
    skipFor(skip, process.platform !== "linux" && "descriptors are listed through /proc");
    const neighbour = rig.seat(workspace, { kind: "host" });
    await neighbour.run("true");
    const { text } = await box.run(
      `ls -l /proc/self/fd/ /proc/$$/fd/ ${kind === "host" ? "" : "/proc/1/fd/"} | grep -o '/dev/pt.*' | sort -u; tty`,
    );
    expect(new Set(text.split("\n")).size).toBe(1);
    await neighbour.call("leave", { state: "none" });
  });

  // The host kind isolates nothing, as its docs say.
  if (kind === "host") return;

  test("a clone that signals processes by name hits nothing outside", async ({ box, workspace }) => {
    const sleep = uniqueSleep();
    const neighbour = rig.seat(workspace, { kind: "host" });
    await neighbour.run(`${sleep} &`);
    await until(() => processesWith(sleep).length > 0);
    expect(await box.run(`pkill -9 -xf '${sleep}'`)).toMatchObject({ exitCode: 1 });
    expect(processesWith(sleep)).not.toEqual([]);
    await neighbour.call("leave", { state: "none" });
  });

  test("a clone that kills its own sandbox is told so, and gets another", async ({ box }) => {
    await box.run("mkdir a; cd a");
    // Guarded, so that this can only ever run in a process namespace of its own.
    expect(await box.run('[ "$(ps -e | wc -l)" -lt 12 ] && kill -9 -1; sleep 60')).toMatchObject({ state: "lost" });
    expect((await box.run("echo ${PWD##*/}")).text).toBe("a");
  });

  test("neither .. nor a link leads out of the sandbox", async ({ box, workspace }) => {
    const secret = lab.write("outside.txt", "private");
    symlinkSync(secret, `${workspace}/link`);
    for (const path of ["link", "../outside.txt", secret]) {
      expect(await box.file({ action: "read", path, firstLine: 1, maxChars: 100 })).toMatchObject({ why: "missing" });
      await box.file({ action: "write", path, content: "overwritten" });
      await box.run(`rm -f ../outside.txt '${secret}'`);
    }
    expect(readFileSync(secret, "utf8")).toBe("private");
    expect((await box.run("touch /run/roslin/planted")).exitCode).toBe(1);
  });

  test("network: false leaves only loopback", async ({ workspace }) => {
    const box = rig.seat(workspace, { kind, network: false });
    const { text } = await box.run("awk 'NR > 1' /proc/net/route | wc -l; readlink /proc/self/ns/net");
    expect(text).toMatch(/^0\n/);
    expect(text).not.toContain(readlinkSync("/proc/self/ns/net"));
    expect(await box.call("describe")).toMatchObject({ network: false, installer: null });
    await box.call("leave", { state: "none" });
  });
});
