import { which } from "@roslin/system";
import { type Browser, chromium } from "playwright-core";

/** The machine's own Chromium, which can resolve no name and so reaches nothing but loopback. */
export function openBrowser(): Promise<Browser> {
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu"];
  return chromium.launch({ executablePath: which("chromium", process.env), args });
}
