// Takes pictures of every view of the dashboard and the report, empty, busy and failed. One goes to docs/dashboard.png.
import { copyFileSync, mkdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { sleep } from "@roslin/base";
import { installed, signalProcess } from "@roslin/system";
import { layoutFaults, openBrowser } from "@roslin/testkit/browser";
import { Lab, until } from "@roslin/testkit/cluster";
import { DEMO_FILES, DEMO_GOAL, demoScript } from "./demo.ts";

const SCREENS = { wide: { width: 1280, height: 760 }, narrow: { width: 320, height: 700 } };
const folder = installed(".cache", "screenshots");
mkdirSync(folder, { recursive: true });

const lab = new Lab("bwrap");
const browser = await openBrowser();
try {
  await lab.model(demoScript);
  const url = (await lab.serve("ui", "--port", "0")).output.stdout.trim();
  const page = await browser.newPage({ deviceScaleFactor: 1.5 });
  const take = async (
    name: string,
    address: string,
    screen: keyof typeof SCREENS = "wide",
    colorScheme: "light" | "dark" = "light",
  ) => {
    await page.setViewportSize(SCREENS[screen]);
    await page.emulateMedia({ colorScheme });
    await page.goto(address.startsWith("#") ? url + address : address);
    await sleep(900);
    await page.screenshot({ path: `${folder}/${name}.png`, fullPage: !address.startsWith("#") });
    if (screen === "narrow") for (const fault of await layoutFaults(page)) console.log(`${name}: ${fault}`);
  };
  for (const view of ["swarms", "inbox", "machines"]) await take(`empty-${view}`, `#/${view}`);

  const failed = await lab.run(
    "clones: {build: {commands: ['ls --color=always /usr; cat missing.c']}, ship: {after: build, commands: [ls]}}",
    "--name=nightly",
    "--model=none",
  );
  await lab.serve("up", "--listen", "127.0.0.1:0", "--name", "hub", "--slots", "2");
  await lab.serve("worker", "--name", "gpu-box", "--label", "gpu,region=eu", "--accept", "modules");
  for (const [file, text] of Object.entries(DEMO_FILES)) lab.write(`workspace/${file}`, text);
  await lab.run(DEMO_GOAL, "--name", "upgrade", "--detach");
  await until(() => lab.log("api", "upgrade").length > 5);
  signalProcess(lab.log("api", "upgrade")[0]?.pid as number, "SIGKILL");
  await lab.roslin("tell", "upgrade/search", "Leave the index format as it is");
  const client = await lab.client();
  await until(async () => (await client.status({ swarm: "upgrade" })).questions.length === 2);
  await until(() => lab.log("invoices", "upgrade").some(({ msg }) => msg.includes("rendering")));

  await page.goto(`${url}#/swarms/upgrade/search`);
  await page.getByLabel("Search the logs").fill("masks passwords");

  const views = {
    timeline: "swarms/upgrade/timeline",
    tree: "swarms/upgrade",
    spending: "swarms/upgrade/spending",
    clone: "swarms/upgrade/clones/search",
    files: "swarms/upgrade/clones/api/files",
    results: "swarms/upgrade/results",
    diff: "swarms/upgrade/diff",
    search: "swarms/upgrade/search",
    new: "new",
    swarms: "swarms",
    inbox: "inbox",
    machines: "machines",
    failed: "swarms/nightly",
    "failed-clone": "swarms/nightly/clones/build",
  };
  for (const [name, route] of Object.entries(views)) await take(name, `#/${route}`);
  for (const name of ["timeline", "clone", "spending"] as const)
    await take(`${name}-dark`, `#/${views[name]}`, "wide", "dark");
  for (const [name, route] of Object.entries(views)) await take(`${name}-narrow`, `#/${route}`, "narrow");
  await take("report", pathToFileURL((await lab.roslin("report", "upgrade")).stdout.trim()).href);
  await take("report-failed", pathToFileURL(JSON.parse(failed.stdout).report).href, "wide", "dark");
  copyFileSync(`${folder}/timeline.png`, installed("docs", "dashboard.png"));
  console.log(folder);
} finally {
  await browser.close();
  await lab.close();
}
