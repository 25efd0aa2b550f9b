import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "@roslin/base";
import type { Env } from "../home.ts";
import { httpFetch } from "../http/client.ts";
import { runProgram } from "../processes.ts";
import type { Source } from "./source.ts";

const VERSION = "v2.14.11";
const RELEASES = "https://github.com/nats-io/nats-server/releases/download";
const ARCHITECTURES: Record<string, string> = { x64: "amd64", arm64: "arm64", arm: "arm7", ia32: "386" };
const TIMEOUT_MS = 600_000;

/** The official release archive, verified against the checksums that are published with it. */
export const fromNatsRelease: Source = {
  name: "the official release",
  isCurrent: true,
  async fetch(_program, scratch, env, progress) {
    const base = `${env.ROSLIN_NATS_MIRROR || RELEASES}/${VERSION}`;
    const folder = `nats-server-${VERSION}-${process.platform}-${ARCHITECTURES[process.arch] ?? process.arch}`;
    const name = `${folder}.tar.gz`;
    const sums = (await download(`${base}/SHA256SUMS`, env, () => {})).toString();
    const [expected] =
      sums
        .split("\n")
        .find((line) => line.trim().endsWith(name))
        ?.split(/\s+/) ?? [];
    if (!expected) throw new Error(`it has no ${name}`);

    const archive = await download(`${base}/${name}`, env, (percent) => progress(`Fetching ${name}: ${percent}%`));
    const actual = createHash("sha256").update(archive).digest("hex");
    if (actual !== expected) throw new Error(`${name} does not match its checksum, so it was not used`);
    writeFileSync(join(scratch, name), archive);
    await runProgram("tar", ["-xzf", name], { cwd: scratch, env: { ...env, PATH: `${env.PATH}:/usr/bin:/bin` } });
    return join(scratch, folder, "nats-server");
  },
};

async function download(url: string, env: Env, onProgress: (percent: number) => void): Promise<Buffer> {
  const response = await httpFetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) }, env).catch((error: Error) => {
    throw new Error(`cannot reach ${new URL(url).host || url} (${messageOf(error.cause ?? error)})`, { cause: error });
  });
  if (!response.ok || !response.body) throw new Error(`${url} answered ${response.status}`);
  const total = Number(response.headers.get("content-length")) || Infinity;
  const chunks: Uint8Array[] = [];
  let received = 0;
  let quarters = -1;
  for await (const chunk of response.body) {
    chunks.push(chunk);
    received += chunk.length;
    const reached = Math.min(4, Math.floor((4 * received) / total));
    if (reached > quarters) onProgress(reached * 25);
    quarters = reached;
  }
  return Buffer.concat(chunks);
}
