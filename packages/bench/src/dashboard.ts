// Measures the dashboard in Chromium with 1,000 clones and a log of 100,000 lines.
import { Bus } from "@roslin/bus";
import { openBrowser } from "@roslin/testkit/browser";
import { Lab } from "@roslin/testkit/cluster";

const [CLONES, LINES, FRAMES] = [1000, 100_000, 300];

/** Scrolls by `step` pixels a frame, and gives the median and the 95th percentile of the time between frames. */
const scrolling = (selector: string, step: number) => `(async () => {
  const pane = document.querySelector("${selector}"), times = [];
  for (let last = await new Promise(requestAnimationFrame); times.length < ${FRAMES}; ) {
    pane.scrollBy(0, ${step});
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
  }
  return [0.5, 0.95].map((share) => times.sort((a, b) => a - b)[share * times.length].toFixed(0) + " ms").join(", p95 ");
})()`;

const lab = new Lab("bwrap");
const browser = await openBrowser();
try {
  const url = (await lab.serve("ui", "--port", "0")).output.stdout.trim();
  await lab.run(`clones: {first: {commands: ["false"]}, many: {count: ${CLONES - 1}, after: first, commands: [ls]}}`);
  const bus = await Bus.connect((await lab.client()).connection, "bench");
  for (let from = 0; from < LINES; from += 500) {
    const line = (number: number) =>
      JSON.stringify({
        level: 30,
        time: Date.now(),
        clone: "first",
        type: number % 2 ? "output" : "command",
        msg: `line ${number}.`,
      });
    for (let at = 1; at <= 500; at++) bus.writeLog("test", "first", line(from + at));
    await bus.logs.flush();
  }
  await bus.close();

  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const views = [
    ["tree", "swarms/test", "many-1", ".rows", 100],
    ["timeline", "swarms/test/timeline", "many-1", ".rows", 100],
    ["transcript", "swarms/test/clones/first", `line ${LINES}.`, ".pane.transcript", -100],
  ] as const;
  for (const [name, route, text, selector, step] of views) {
    await page.goto("about:blank");
    const startMs = performance.now();
    await page.goto(`${url}#/${route}`);
    await page.getByText(text, { exact: true }).waitFor({ timeout: 120_000 });
    const seconds = ((performance.now() - startMs) / 1000).toFixed(1);
    console.log(
      `${name}: all there after ${seconds} s; a frame while scrolling: ${await page.evaluate(scrolling(selector, step))}`,
    );
  }
} finally {
  await browser.close();
  await lab.close();
}
