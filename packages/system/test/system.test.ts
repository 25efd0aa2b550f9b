import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { listen, startProxy, tempFolder } from "@roslin/testkit";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeText, loadEnvironment, NATS_SERVER, obtain, sourceOf, startFromPs } from "../src/index.ts";

test("a file reads the same in UTF-8 and marked UTF-16, and with every line ending", () => {
  const line = fc.string({ unit: fc.constantFrom(..."ab: é日😀") });
  fc.assert(
    fc.property(
      fc.array(line),
      fc.constantFrom("\n", "\r\n", "\r"),
      fc.constantFrom("", "\ufeff"),
      (lines, ending, mark) => {
        const saved = mark + ["goal", ...lines].join(ending);
        const wide = mark ? [Buffer.from(saved, "utf16le"), Buffer.from(saved, "utf16le").swap16()] : [];
        for (const bytes of [Buffer.from(saved), ...wide])
          expect(decodeText(bytes, "f")).toBe(["goal", ...lines].join("\n"));
      },
    ),
  );
});

test("no other encoding is guessed at", () => {
  for (const bytes of [Buffer.concat([Buffer.from("café #"), Buffer.from([0x93])]), Buffer.from("a", "utf16le")])
    expect(() => decodeText(bytes, "goal.yaml")).toThrow("goal.yaml is not UTF-8 text. Save it as UTF-8.");
});

test(".env is read as people write it, and the environment wins", () => {
  const folder = tempFolder();
  writeFileSync(
    join(folder, ".env"),
    Buffer.from("\ufeff# keys\r\nexport A='1' # one\r\nB = \"2 #\"\r\nC=file\r\nD=file", "utf16le"),
  );
  const { env } = loadEnvironment({ C: "exported", D: "" }, folder);
  expect(env).toMatchObject({ A: "1", B: "2 #", C: "exported", D: "file" });
  expect([sourceOf("A", env), sourceOf("C", env)]).toEqual(["A in .env", "C in the environment"]);
});

test("without /proc, ps tells a live process from a dead one", () => {
  const dead = Number(execFileSync("sh", ["-c", "echo $$"]));
  expect([startFromPs(process.pid), startFromPs(dead)]).toEqual([expect.stringMatching(/\d\d:\d\d:\d\d/), null]);
});

/** A machine with no apt, and a mirror of the official release whose checksum `spoil` may change. */
async function release(spoil) {
  const folder = tempFolder();
  const server = createServer((request, response) => {
    const [, version, file] = request.url.split("/");
    const name = `nats-server-${version}-${process.platform}-${process.arch.replace("x64", "amd64")}`;
    if (file !== "SHA256SUMS") return response.end(readFileSync(join(folder, file)));
    mkdirSync(join(folder, name));
    writeFileSync(join(folder, name, "nats-server"), "#!/bin/sh\necho v2.14.0\n");
    execFileSync("tar", ["-czf", `${name}.tar.gz`, name], { cwd: folder });
    const sum = createHash("sha256")
      .update(readFileSync(join(folder, `${name}.tar.gz`)))
      .digest("hex");
    response.end(`${"0".repeat(64)}  ${name}.zip\n${spoil(sum)}  ${name}.tar.gz\n`);
  });
  mkdirSync(join(folder, "path"));
  symlinkSync("/bin/sh", join(folder, "path", "dnf"));
  const env = {
    PATH: join(folder, "path"),
    ROSLIN_CACHE: join(folder, "cache"),
    ROSLIN_NATS_MIRROR: `http://${await listen(server)}`,
  };
  // Under another name, so that a nats-server on this machine is not found first.
  return { env, program: { ...NATS_SERVER, name: "absent-server" }, bin: join(folder, "cache", "bin") };
}

test("with no package source, the official release is fetched, with progress", async () => {
  const { env, program } = await release((sum) => sum);
  const said = [];
  const path = await obtain(program, env, (text) => said.push(text));
  expect(execFileSync(path, { encoding: "utf8" })).toBe("v2.14.0\n");
  expect(said.join("\n")).toMatch(/Fetching nats-server-.*100%/);
  expect(await obtain(program, { ...env, ROSLIN_NATS_MIRROR: "unused:" }, () => {})).toBe(path);
});

test("the release is fetched through the user's proxy", async () => {
  const { env, program } = await release((sum) => sum);
  const proxy = await startProxy({ "mirror.test": env.ROSLIN_NATS_MIRROR });
  await obtain(program, { ...env, ROSLIN_NATS_MIRROR: "http://mirror.test", HTTP_PROXY: proxy.url }, () => {});
  expect(proxy.asked).toEqual([expect.stringMatching(/SHA256SUMS$/), expect.stringMatching(/\.tar\.gz$/)]);
});

test("a release that fails its checksum is not used, and the error gives the command that would install it", async () => {
  const { env, program, bin } = await release((sum) => [...sum].reverse().join(""));
  await expect(obtain(program, env, () => {})).rejects.toThrow(
    /does not match its checksum.*\n {2}sudo dnf install nats-server$/s,
  );
  expect(readdirSync(bin)).toEqual([expect.stringMatching(/^\.absent-server-tried-/)]);
});
