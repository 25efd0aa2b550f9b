import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import { messageOf, oneLine, RoslinError } from "@roslin/base";
import { installed, type Progress } from "@roslin/system";
import { type Engine, nullOnStatus } from "./engine.ts";

const STALL_MS = 600_000;
const PROGRESS_EVERY_MS = 2000;

/** Makes sure that the engine has the image, or for null the default one, and returns its name. */
export async function ensureImage(
  { docker, hasBridge }: Engine,
  wanted: string | null,
  progress: Progress,
): Promise<string> {
  const context = installed("docker", "sandbox");
  const hash = createHash("sha256")
    .update(readFileSync(`${context}/Dockerfile`))
    .digest("hex");
  const image = wanted ?? `roslin-sandbox:${hash.slice(0, 12)}`;
  const doing = `${wanted === null ? "Building" : "Pulling"} ${image}`;
  try {
    if (await nullOnStatus([404], docker.getImage(image).inspect())) return image;
    progress(`${doing}, which is needed only once…`);
    // With no tag, the engine would pull them all.
    const reference = /[:@][^/]*$/.test(image) ? image : `${image}:latest`;
    const options = { t: image, forcerm: true, ...(!hasBridge && { networkmode: "host" }) };
    const events = await (wanted === null
      ? docker.buildImage({ context, src: ["Dockerfile"] }, options)
      : docker.pull(reference));
    await follow(events, (text) => progress(`${doing}: ${text}`));
    return image;
  } catch (error) {
    throw new RoslinError("setup", `${doing} failed: ${oneLine(messageOf(error), 400)}`, { cause: error });
  }
}

async function follow(events: NodeJS.ReadableStream, progress: Progress): Promise<void> {
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(), STALL_MS);
  let shownAtMs = performance.now();
  try {
    for await (const line of createInterface({ input: events, signal: stalled.signal })) {
      timer.refresh();
      const event = JSON.parse(line || "{}") as { error?: string; stream?: string; status?: string; progress?: string };
      if (event.error) throw new Error(event.error);
      const message = event.stream ?? `${event.status ?? ""} ${event.progress ?? ""}`;
      const text = oneLine(stripVTControlCharacters(message), 80);
      if (!text || performance.now() - shownAtMs < PROGRESS_EVERY_MS) continue;
      shownAtMs = performance.now();
      progress(text);
    }
    if (stalled.signal.aborted) throw new Error("the engine stopped making progress");
  } finally {
    clearTimeout(timer);
  }
}
