import { createHash } from "node:crypto";
import {
  createReadStream,
  createWriteStream,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { Memo, RoslinError } from "@roslin/base";
import { cacheFolder, type Env, httpFetch, type Progress, signalProcess } from "@roslin/system";
import type { RequestInit } from "undici";
import { innermostMessage } from "./errors.ts";

const HUB = "https://huggingface.co";
const STALL_MS = 120_000;
const PROGRESS_STEP = 5;
const MIN_PROGRESS_BYTES = 1e6;

const downloads = new Memo<void>();

/** Returns the cached path of a file of the Hugging Face hub. `otherwise` tells the user what to do if that fails. */
export async function obtainFromHub(
  repository: string,
  file: string,
  otherwise: string,
  env: Env,
  progress: Progress,
): Promise<string> {
  const path = join(cacheFolder(env), "models", repository, file);
  if (existsSync(path)) return path;
  const url = `${(env.HF_ENDPOINT || HUB).replace(/\/+$/, "")}/${repository}/resolve/main/${file}`;
  await downloads
    .get(path, () => download(url, path, env, progress).finally(() => downloads.forget(path)))
    .catch((error) => {
      const fix = `Run this again to go on with it, or ${otherwise}.`;
      throw new RoslinError("setup", `Cannot fetch ${url}: ${innermostMessage(error)}. ${fix}`, { cause: error });
    });
  return path;
}

async function download(url: string, path: string, env: Env, progress: Progress): Promise<void> {
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error("the download has stalled")), STALL_MS);
  const ask = async (init: RequestInit, range: object = {}) => {
    const headers = { ...range, ...(env.HF_TOKEN && { authorization: `Bearer ${env.HF_TOKEN}` }) };
    const response = await httpFetch(url, { ...init, headers, signal: stalled.signal }, env);
    if (response.status < 400) return response;
    throw new Error(`the hub answered ${response.status}. Check the name, and for a gated model set HF_TOKEN`);
  };
  try {
    // The hub gives the checksum and size in its own answer, before it redirects to where the file is.
    const { headers } = await ask({ method: "HEAD", redirect: "manual" });
    const checksum = /[\da-f]{64}/.exec(headers.get("x-linked-etag") ?? headers.get("etag") ?? "")?.[0];
    const part = claimPart(path);
    let received = statSync(part, { throwIfNoEntry: false })?.size ?? 0;
    // The range starts one byte back, so that it is valid even if the whole file is there.
    const response = await ask({}, received > 0 ? { range: `bytes=${received - 1}-` } : {});
    received = response.status === 206 ? received - 1 : 0;
    const total = received + Number(response.headers.get("content-length"));

    const file = createWriteStream(part, received > 0 ? { flags: "r+", start: received } : {});
    let shown = -1;
    await pipeline(async function* () {
      for await (const chunk of response.body ?? []) {
        timer.refresh();
        received += chunk.length;
        const percent = Math.floor((100 * received) / total / PROGRESS_STEP) * PROGRESS_STEP;
        if (percent > shown && percent <= 100 && total >= MIN_PROGRESS_BYTES)
          progress(`Fetching ${basename(path)}: ${percent}% of ${Math.ceil(total / 1e6)} MB`);
        shown = percent;
        yield chunk;
      }
    }, file);
    if (checksum && checksum !== (await sha256(part))) {
      rmSync(part);
      throw new Error("it does not match its checksum, so it was thrown away");
    }
    renameSync(part, path);
  } finally {
    clearTimeout(timer);
  }
}

/** Returns a partial file that only this process writes. It takes over one from a dead process, to resume from. */
function claimPart(path: string): string {
  const [folder, prefix] = [dirname(path), `${basename(path)}.part-`];
  const part = join(folder, prefix + process.pid);
  mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(folder).filter((each) => each.startsWith(prefix))) {
    try {
      if (!signalProcess(Number(name.slice(prefix.length)), 0)) renameSync(join(folder, name), part);
    } catch {
      // Another process has just taken it.
    }
  }
  return part;
}

async function sha256(path: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash);
  return hash.digest("hex");
}
