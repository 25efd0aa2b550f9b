import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Serial } from "@roslin/base";
import type { Dialer } from "@roslin/network";
import { type Env, exitOf, pick, requireRoomToSpawn, signalProcess, spawnChild, which } from "@roslin/system";
import { MAX_BYTES, readUpTo } from "./download.ts";
import { openProxy } from "./proxy.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const ON_MAC = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
/** Chromium stops loading after `loadMs` by itself, so it ends even if this process has been killed. */
const TIME = { scriptsMs: 5000, loadMs: 20_000, killMs: 40_000 };
const WINDOW = "1280,1280";

/** Chromium takes hundreds of megabytes, so a worker runs one at a time. */
const renders = new Serial();

function findChromium(env: Env): string | undefined {
  return env.ROSLIN_CHROMIUM || NAMES.map((name) => which(name, env)).find(Boolean) || [ON_MAC].find(existsSync);
}

export interface Visit {
  url: URL;
  dialer: Dialer;
  env: Env;
  signal: AbortSignal;
}

/** A page's HTML once its scripts have run. */
export async function render(visit: Visit): Promise<string> {
  return (await load(visit, () => ["--dump-dom", "--blink-settings=imagesEnabled=false"])).toString();
}

/** The top of a page, as a PNG. */
export function takeScreenshot(visit: Visit): Promise<Buffer> {
  return load(visit, (file) => [`--screenshot=${file}`, `--window-size=${WINDOW}`, "--hide-scrollbars"]);
}

/** Runs Chromium in a profile that is thrown away. Returns what it writes to `file`, or else what it prints. */
function load({ url, dialer, env, signal }: Visit, flagsFor: (file: string) => string[]): Promise<Buffer> {
  return renders.run(async () => {
    signal.throwIfAborted();
    const program = findChromium(env);
    if (!program) throw new Error("Chromium is not installed");
    requireRoomToSpawn();
    const proxy = await openProxy(dialer);
    const profile = mkdtempSync(join(tmpdir(), "roslin-browser-"));
    const file = join(profile, "output.png");
    const child = spawnChild(program, [...flags(proxy.port, profile), ...flagsFor(file), url.href], {
      env: { ...pick(env, (name) => /^(PATH|LANG|TZ)$/.test(name)), HOME: profile, TMPDIR: profile },
      stdio: ["ignore", "pipe", "ignore"],
      detached: true,
    });
    const exited = exitOf(child);
    const kill = () => child.pid && signalProcess(-child.pid, "SIGKILL");
    const deadline = setTimeout(kill, TIME.killMs);
    signal.addEventListener("abort", kill);
    try {
      const printed = await readUpTo(child.stdout, MAX_BYTES);
      const body = existsSync(file) ? readFileSync(file) : printed.body;
      if (body.length === 0) throw new Error(`Chromium gave no page, and ${await exited}`);
      return body;
    } finally {
      kill();
      clearTimeout(deadline);
      signal.removeEventListener("abort", kill);
      proxy.close();
      await exited;
      rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
    }
  });
}

function flags(port: number, profile: string): string[] {
  return [
    "--headless",
    `--virtual-time-budget=${TIME.scriptsMs}`,
    `--timeout=${TIME.loadMs}`,
    `--user-data-dir=${profile}`,
    // These five leave it no way out but the proxy. By default, loopback would bypass a proxy.
    `--proxy-server=http://127.0.0.1:${port}`,
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    // Chromium refuses to start as root with its sandbox on.
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ];
}
