import { test as base, needsProgram } from "@roslin/testkit";
import { openBrowser } from "@roslin/testkit/browser";
import { expect } from "vitest";

/** A page that may load nothing from elsewhere, throw nothing, and run nothing that it was given as text. */
export const test = base.extend({
  browser: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      let opening = null;
      await use(() => {
        opening ??= openBrowser();
        return opening;
      });
      await (await opening)?.close();
    },
    { scope: "file" },
  ],
  page: async ({ browser, skip }, use) => {
    needsProgram(skip, "Chromium", "chromium", "--version");
    const page = await (await browser()).newPage({ viewport: { width: 1200, height: 800 } });
    page.setDefaultTimeout(90_000);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "request",
      (request) =>
        /^(http:\/\/127\.0\.0\.1:\d+\/(\?|$|api\/)|file:.*\.html)/.test(request.url()) || faults.push(request.url()),
    );
    // A test that listens for dialogs answers them itself.
    page.on("dialog", (dialog) => page.listenerCount("dialog") === 1 && dialog.accept());
    await use(page);
    expect([faults, await page.evaluate("window.hacked"), await page.locator("img").count()]).toEqual([
      [],
      undefined,
      0,
    ]);
    await page.close();
  },
});

export async function serve(lab, port = "0") {
  const running = await lab.serve("ui", "--port", port);
  return { running, url: new URL(running.output.stdout.trim()) };
}

export const sees = (within, text) => within.getByText(text).first().waitFor();
