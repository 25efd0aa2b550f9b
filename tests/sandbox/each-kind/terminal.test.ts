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
  const sandboxWith =
    (network) =>
    async ({ workspace }, use) => {
      const sandbox = rig.sandbox(workspace, { kind, network });
      await use(sandbox);
      await sandbox.call("leave", { state: "none" });
    };
  const test = base.extend({
    workspace: async ({ task, skip }, use) => {
      needsSandbox(skip, kind);
      mkdirSync(lab.path(task.id));
      await use(lab.path(task.id));
    },
    // A network needs a relay, which in Docker is a second container. It matters only to how a sandbox starts and ends,
    // and to what is in it.
    sandbox: sandboxWith(kind === "host"),
    networked: sandboxWith(true),
  });
  const needs = async (sandbox, skip, program) =>
    skipFor(
      skip,
      (await sandbox.run(`command -v ${program}`)).exitCode !== 0 && `there is no ${program} in the ${kind} sandbox`,
    );

  test("a terminal whose shell was stopped and continued goes on", async ({ sandbox }) => {
    const { text } = await sandbox.run("kill -s STOP $$; sleep 0.2; kill -s CONT $$; echo continued");
    expect([text, (await sandbox.run("echo next")).text]).toEqual(["continued", "next"]);
  });

  test("a command runs on a terminal, and its exit code and both its streams come back", async ({
    networked: sandbox,
  }) => {
    const result = await sandbox.run("test -t 0 && test -t 1 && echo out && echo err >&2; (exit 7)");
    expect(result).toMatchObject({ state: "exited", exitCode: 7, text: "out\nerr", job: null });
  });

  test("a server in the foreground becomes a job, and the next command runs beside it", async ({ sandbox }) => {
    await sandbox.run("true");
    const server = await sandbox.run("echo listening; until [ -e stop ]; do sleep 0.1; done; echo bye", {
      waitMs: 300,
    });
    expect(server).toMatchObject({ state: "running", job: 1, waiting: false });
    expect(await sandbox.run("echo next")).toMatchObject({ exitCode: 0, text: "next" });
    const ending = sandbox.job();
    await sandbox.run("touch stop");
    const ended = await ending;
    expect(ended).toMatchObject({ state: "exited", exitCode: 0 });
    expect(`${server.text}\n${ended.text}`.trim()).toBe("listening\nbye");
  });

  test("a background process lives on, and its later output is not another command's", async ({ sandbox }) => {
    const first = await sandbox.run("(until [ -e go ]; do sleep 0.05; done; echo late; touch said) & echo up");
    expect(first).toMatchObject({ state: "exited", exitCode: 0, text: "up", job: 1 });
    expect((await sandbox.run("touch go; until [ -e said ]; do sleep 0.05; done; echo mine")).text).toBe("mine");
    expect((await sandbox.job()).text).toBe("late");
  });

  test("a program that waits for input is noticed, and can be answered", async ({ networked: sandbox, skip }) => {
    skipFor(skip, process.platform !== "linux" && "only Linux says what a process waits for");
    expect(await sandbox.run("read -p 'go on? ' x; echo got $x")).toMatchObject({ waiting: true, text: "go on?" });
    expect(await sandbox.job({ input: "y" })).toMatchObject({ exitCode: 0, text: "y\ngot y" });

    const password = "printf 'Password: ' >/dev/tty; read -s p </dev/tty; echo ${#p} letters";
    expect(await sandbox.run(password)).toMatchObject({ waiting: true, text: "Password:" });
    expect(await sandbox.job({ input: "hunter2" })).toMatchObject({ exitCode: 0, text: "7 letters" });

    expect(await sandbox.run("cat")).toMatchObject({ state: "running", waiting: true });
    expect(await sandbox.job({ input: "^D" })).toMatchObject({ exitCode: 0 });
    expect(await sandbox.run("cat; cat")).toMatchObject({ state: "running", waiting: true });
    expect(await sandbox.job({ input: "^C" })).toMatchObject({ exitCode: 130 });
  });

  test("a Python REPL can be talked to", async ({ sandbox, skip }) => {
    await needs(sandbox, skip, "python3");
    expect(await sandbox.run("python3 -q")).toMatchObject({ waiting: true, text: ">>>" });
    expect(await sandbox.job({ input: "6 * 7" })).toMatchObject({ waiting: true, text: "6 * 7\n42\n>>>" });
    expect(await sandbox.job({ input: "exit(3)" })).toMatchObject({ exitCode: 3 });
  });

  test("a program that is merely slow or quiet is left to finish", async ({ sandbox }) => {
    expect(await sandbox.run("printf 'working... '; sleep 2 | cat; echo done")).toMatchObject({
      exitCode: 0,
      text: "working... done",
    });
  });

  test("with nobody to answer, a prompt gets the end of input", async ({ sandbox }) => {
    expect(await sandbox.run("read -p 'sure? ' x || echo no answer", { attended: false })).toMatchObject({
      text: "sure? no answer",
    });
  });

  test("there is no pager and no editor", async ({ sandbox, skip }) => {
    await needs(sandbox, skip, "git");
    await sandbox.run("git init -q; git config user.name a; git config user.email a@example.com");
    await sandbox.run("for n in $(seq 30); do git commit -q --allow-empty -m $n; done");
    expect(await sandbox.run("git log")).toMatchObject({ state: "exited", exitCode: 0 });
    expect(await sandbox.run("git commit --allow-empty")).toMatchObject({
      exitCode: 1,
      text: expect.stringContaining("empty commit message"),
    });
    expect(await sandbox.run("man ls")).toMatchObject({ state: "exited" });
  });

  test("after `exec sh` or the death of the resident shell, the next command works", async ({ sandbox }) => {
    await sandbox.run("mkdir a; cd a; export A=1");
    expect(await sandbox.run("exec sh")).toMatchObject({ state: "running", waiting: true });
    expect(await sandbox.run("kill -9 $$")).toMatchObject({ state: "exited", exitCode: 137 });
    expect((await sandbox.run("echo ${PWD##*/} $A")).text).toBe("a 1");
  });

  test("a virtual environment stays active", async ({ sandbox, skip }) => {
    await needs(sandbox, skip, "python3");
    expect(await sandbox.run("python3 -m venv --without-pip v && . v/bin/activate")).toMatchObject({ exitCode: 0 });
    expect((await sandbox.run("command -v python")).text).toMatch(/\/v\/bin\/python$/);
  });

  test("a long line and a very long command arrive whole", async ({ sandbox }) => {
    for (const length of [6000, 200_000, 2_000_000]) {
      expect((await sandbox.run(`x=${"a".repeat(length)}; echo \${#x}`)).text).toBe(String(length));
    }
  });

  test("a flood is cut to a head and a tail, with a count and a capped file", async ({ sandbox }) => {
    const { output, exitCode } = await sandbox.run(
      "echo first; yes 'a line of a flood that goes on and on and on' | head -c 40000000; echo; echo last",
    );
    expect(exitCode).toBe(0);
    expect(output.head).toMatch(/^first\na line/);
    expect(output.tail).toMatch(/\nlast$/);
    expect(output.head.length + output.tail.length).toBeLessThanOrEqual(8000);
    expect(Math.abs(output.omitted + output.head.length + output.tail.length - 40_000_012)).toBeLessThan(10);
    expect((await sandbox.run(`wc -c < '${output.file}'`)).text.trim()).toBe(String(16 * 1024 * 1024));
  });

  test("binary output is well-formed text, and a character split between reads is whole", async ({ sandbox }) => {
    const { output } = await sandbox.run("printf 'a\\0b\\377'; head -c 300000 /dev/urandom");
    expect((output.head + output.tail).isWellFormed()).toBe(true);
    expect(output.head + output.tail).not.toMatch(/[^\P{Cc}\n\t]/u);
    expect((await sandbox.run("printf '\\360\\237'; sleep 0.1; printf '\\230\\200'")).text).toBe("😀");
  });

  test("killing a job ends all of its processes, even those that ignore the request", async ({
    networked: sandbox,
  }) => {
    const [plain, stubborn, grouped] = [uniqueSleep(), uniqueSleep(), uniqueSleep()];
    await sandbox.run(
      `(${plain}; touch late) & (trap '' TERM HUP; ${stubborn}) & bash -c 'set -m; ${grouped} & wait' & wait`,
      { waitMs: 0 },
    );
    const alive = async () =>
      (await sandbox.run("ps -eo args | grep ^sleep")).text
        .split("\n")
        .filter((line) => [plain, stubborn, grouped].includes(line));
    await until(async () => (await alive()).length === 3);
    expect(await sandbox.job({ kill: true })).toMatchObject({ state: "killed" });
    await until(async () => (await alive()).length === 0);
    expect((await sandbox.run("ls")).text).toBe("");
  });

  test("a parked clone's sandbox stops unless a daemon runs, and its state is kept", async ({ networked: sandbox }) => {
    const daemon = uniqueSleep();
    const park = async () => {
      await sandbox.call("leave", { state: "idle" });
      sandbox.epoch += 1;
    };
    await sandbox.run("mkdir a; cd a; export A=1; echo kept > ~/note");
    await park();
    expect((await sandbox.run("echo ${PWD##*/} $A $(cat ~/note)")).text).toBe("a 1 kept");
    await sandbox.run(`perl -MPOSIX -e 'fork and exit; setsid; exec qw(${daemon})' </dev/null >/dev/null 2>&1`);
    await until(async () => (await sandbox.run("ps -eo args | grep ^sleep")).text.includes(daemon));
    await park();
    expect((await sandbox.run("ps -eo args | grep ^sleep")).text).toContain(daemon);
    await sandbox.call("leave", { state: "none" });
    expect(processesWith(daemon)).toEqual([]);
  });

  test("a fresh sandbox keeps only the workspace", async ({ networked: sandbox }) => {
    await sandbox.run("echo kept > file; echo lost > ~/note; export PATH=/nowhere; cd /");
    await sandbox.call("renew");
    expect((await sandbox.run("cat file; ls ~")).text).toBe("kept");
  });

  test("read, write and edit see what the shell sees", async ({ sandbox }) => {
    const read = (path, firstLine = 1) => sandbox.file({ action: "read", path, firstLine, maxChars: 20 });
    await sandbox.run(
      "mkdir sub; cd sub; printf 'a\\r\\nb\\r\\nb\\r\\n' > dos; printf '\\0' > bin; mkfifo pipe; seq 100 > ~/long",
    );
    const odd = "-n it's $(odd)/é.txt";
    expect(await sandbox.file({ action: "write", path: odd, content: "x $& 'y'\n" })).toEqual({
      state: "written",
      bytes: 9,
      diff: "@@ -0,0 +1,1 @@\n+x $& 'y'",
    });
    await sandbox.file({ action: "edit", path: odd, old: "x", new: "$&$1" });
    expect((await sandbox.run("cat ./-n*/*")).text).toBe("$&$1 $& 'y'");

    expect(await sandbox.file({ action: "edit", path: "dos", old: "b", new: "c" })).toEqual({
      state: "ambiguous",
      matches: 2,
    });
    expect(await sandbox.file({ action: "edit", path: "dos", old: "z", new: "c" })).toMatchObject({ why: "no_match" });
    await sandbox.file({ action: "edit", path: "../sub/dos", old: "a\nb", new: "c\nd" });
    expect(await read("dos")).toMatchObject({ text: "c\r\nd\r\nb\r\n", nextLine: null });
    expect(await read("~/long", 10)).toMatchObject({ text: "10\n11\n12\n13\n14\n15", nextLine: 16 });
    const refusals = await Promise.all(["nothing", "bin", "pipe", "."].map(async (path) => (await read(path)).why));
    expect(refusals).toEqual(["missing", "binary", "not_a_file", "not_a_file"]);
  });

  test("no key is shown, even in a workspace that holds Roslin's own .env and home", async ({ workspace: _ }) => {
    const sandbox = rig.sandbox(lab.folder, { kind });
    const { text } = await sandbox.run(
      `env; cat .env; grep --color=always test .env; printf ${KEY.slice(0, 9)}; sleep 0.1; echo ${KEY.slice(9)}`,
    );
    const file = await sandbox.file({ action: "read", path: ".env", firstLine: 1, maxChars: 1000 });
    expect(text).toMatch(/\[redacted\]$/);
    expect(text + file.text).not.toContain(KEY);
    if (kind !== "host") expect((await sandbox.run("wc -c < .env; ls home")).text).toBe("0");
    await sandbox.call("leave", { state: "none" });
  });

  test("no other sandbox's terminal is among a clone's descriptors", async ({
    networked: sandbox,
    workspace,
    skip,
  }) => {
    skipFor(skip, process.platform !== "linux" && "descriptors are listed through /proc");
    const neighbour = rig.sandbox(workspace, { kind: "host" });
    await neighbour.run("true");
    const { text } = await sandbox.run(
      `ls -l /proc/self/fd/ /proc/$$/fd/ ${kind === "host" ? "" : "/proc/1/fd/"} | grep -o '/dev/pt.*' | sort -u; tty`,
    );
    expect(new Set(text.split("\n")).size).toBe(1);
    await neighbour.call("leave", { state: "none" });
  });

  // The host kind isolates nothing, as its docs say.
  if (kind === "host") return;

  test("a clone that signals processes by name hits nothing outside", async ({ networked: sandbox, workspace }) => {
    const sleep = uniqueSleep();
    const neighbour = rig.sandbox(workspace, { kind: "host" });
    await neighbour.run(`${sleep} &`);
    await until(() => processesWith(sleep).length > 0);
    expect(await sandbox.run(`pkill -9 -xf '${sleep}'`)).toMatchObject({ exitCode: 1 });
    expect(processesWith(sleep)).not.toEqual([]);
    await neighbour.call("leave", { state: "none" });
  });

  test("a clone that kills its own sandbox is told so, and gets another", async ({ networked: sandbox }) => {
    await sandbox.run("mkdir a; cd a");
    // Guarded, so that this can only ever run in a process namespace of its own.
    expect(await sandbox.run('[ "$(ps -e | wc -l)" -lt 12 ] && kill -9 -1; sleep 60')).toMatchObject({ state: "lost" });
    expect((await sandbox.run("echo ${PWD##*/}")).text).toBe("a");
  });

  test("neither .. nor a link leads out of the sandbox", async ({ networked: sandbox, workspace }) => {
    const secret = lab.write("outside.txt", "private");
    symlinkSync(secret, `${workspace}/link`);
    for (const path of ["link", "../outside.txt", secret]) {
      expect(await sandbox.file({ action: "read", path, firstLine: 1, maxChars: 100 })).toMatchObject({
        why: "missing",
      });
      await sandbox.file({ action: "write", path, content: "overwritten" });
      await sandbox.run(`rm -f ../outside.txt '${secret}'`);
    }
    expect(readFileSync(secret, "utf8")).toBe("private");
    expect((await sandbox.run("touch /run/roslin/planted")).exitCode).toBe(1);
  });

  test("network: false leaves only loopback", async ({ workspace }) => {
    const sandbox = rig.sandbox(workspace, { kind, network: false });
    const { text } = await sandbox.run("awk 'NR > 1' /proc/net/route | wc -l; readlink /proc/self/ns/net");
    expect(text).toMatch(/^0\n/);
    expect(text).not.toContain(readlinkSync("/proc/self/ns/net"));
    expect(await sandbox.call("describe")).toMatchObject({ network: false, installer: null });
    await sandbox.call("leave", { state: "none" });
  });

  // The rest is done by the runner and its shell script, which are the same in every kind.
  if (kind !== sandboxKinds()[0]) return;

  test("the folder and exports survive whatever a command does to its shell", async ({ sandbox }) => {
    const commands = {
      "set -euo pipefail; false; echo unreachable": 1,
      "exit 3": 3,
      "exec sh -c 'exit 4'": 4,
      "PS1='> '; set -x": 0,
      "trap 'echo mine' EXIT": 0,
      "trap 'echo mine' EXIT; exit 5": 5,
      "exec >/dev/null 2>&1; stty raw -echo": 0,
      "kill $$; set -C": 0,
    };
    for (const [at, [command, exitCode]] of Object.entries(commands).entries()) {
      expect(
        await sandbox.run(`mkdir 'd ${at}'; cd 'd ${at}'; export N='${at} "x"'; ${command}`),
        command,
      ).toMatchObject({ exitCode });
      expect((await sandbox.run('echo "${PWD##*/}/$N"; cd ..')).text, command).toBe(`d ${at}/${at} "x"`);
    }
    await sandbox.run("unset N PAGER");
    expect((await sandbox.run("echo ${N-no} ${PAGER-no}")).text).toBe("no no");
  });

  test("a job that ends late does not undo a later cd, and a check sees none of it", async ({ sandbox }) => {
    await sandbox.run("mkdir old new; true");
    await sandbox.run("cd old; until [ -e ../go ]; do sleep 0.05; done", { waitMs: 200 });
    await sandbox.run("cd new; export A=1; touch ../go");
    await sandbox.job();
    expect((await sandbox.run("echo ${PWD##*/}")).text).toBe("new");
    expect((await sandbox.run("ls -d new; echo ${A-unset}; cd /", { fresh: true })).text).toBe("new\nunset");
    expect((await sandbox.run("echo ${PWD##*/}")).text).toBe("new");
  });

  test("only the shell parses a command, and a syntax error is a result", async ({ sandbox }) => {
    expect((await sandbox.run("cat <<'END'\n$a `b` \\c!\nEND")).text).toBe("$a `b` \\c!");
    expect((await sandbox.run("echo hi # note")).text).toBe("hi");
    expect(await sandbox.run("echo 'unclosed")).toMatchObject({
      exitCode: 2,
      text: expect.stringContaining("unexpected EOF"),
    });
    expect((await sandbox.run("echo fine")).text).toBe("fine");
  });

  test("what was left out can be searched", async ({ sandbox }) => {
    const { output } = await sandbox.run("seq 20000");
    expect((await sandbox.run(`grep -c '^10000$' '${output.file}'; wc -l < '${output.file}' | tr -d ' '`)).text).toBe(
      "1\n20000",
    );
  });

  test("the model reads what a person would see at the end", async ({ sandbox }) => {
    const bar = `awk 'BEGIN { for (n = 0; n <= 100000; n++) printf "\\r\\033[32mfetched %d\\033[0m", n }'; echo`;
    expect((await sandbox.run(bar)).output).toMatchObject({ head: "fetched 100000", omitted: 0 });
    expect((await sandbox.run("printf 'one\\ntwo\\n\\033[2A\\033[2Kuno\\n\\n'")).text).toBe("uno\ntwo");
  });

  test("a command that is asked for twice runs once", async ({ sandbox, workspace }) => {
    const command = "echo x >> n; sleep 0.3; echo result";
    const twice = await Promise.all([sandbox.run(command, { id: "same" }), sandbox.run(command, { id: "same" })]);
    sandbox.epoch += 1;
    expect([...twice, await sandbox.run(command, { id: "same" })].map(({ text }) => text)).toEqual([
      "result",
      "result",
      "result",
    ]);
    expect(readFileSync(`${workspace}/n`, "utf8")).toBe("x\n");
  });

  test("an earlier incarnation of a clone is refused", async ({ sandbox, workspace }) => {
    sandbox.epoch = 2;
    await sandbox.run("true");
    await expect(sandbox.run("touch zombie", { epoch: 1 })).rejects.toMatchObject({ code: "fenced" });
    expect(existsSync(`${workspace}/zombie`)).toBe(false);
  });
});
