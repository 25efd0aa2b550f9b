import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { sleep } from "@roslin/base";
import type { NetworkSpec } from "@roslin/protocol";
import { runProgram } from "@roslin/system";
import { type Lab, Rig, type SandboxClient } from "@roslin/testkit/cluster";
import { heldMegabytes, quantile } from "./gauges.ts";
import type { Figures, Setting } from "./setting.ts";

const SANDBOXES = 30;
const DOWNLOAD_MEGABYTES = 1000;
/** Time for the kernel to free the namespaces of sandboxes that have stopped. */
const CALM_MS = 3000;

type Open = (network: NetworkSpec) => SandboxClient;

/** What a network of its own costs a sandbox, beside `network: host`, in each kind that works here. */
export async function measureNetwork({ lab }: Setting): Promise<Figures> {
  mkdirSync(lab.path("workspace"));
  const rig = await Rig.start(lab.context);
  const figures: Figures = {};
  try {
    for (const { kind, usable } of await rig.nodes.runner.call("probe", null)) {
      if (!usable || kind === "host") continue;
      const open: Open = (network) => rig.sandbox(lab.path("workspace"), { kind, network });
      const own = { ...(await timeStarts(open)), ...(await weigh(open)), ...(await download(lab, open)) };
      for (const [figure, value] of Object.entries(own)) figures[`${kind}: ${figure}`] = value;
    }
  } finally {
    await rig.close();
  }
  return figures;
}

async function timeStarts(open: Open): Promise<Figures> {
  const time = async (network: NetworkSpec) => {
    const [sandbox, startMs] = [open(network), performance.now()];
    await output(sandbox, "true");
    const ms = performance.now() - startMs;
    await stop(sandbox);
    return ms;
  };
  const [shared, guarded]: [number[], number[]] = [[], []];
  while (guarded.length < SANDBOXES) {
    shared.push(await time("host"));
    guarded.push(await time(true));
  }
  return {
    "start and first command, with the host's network, ms": quantile(shared, 0.5),
    "its own network adds, ms": quantile(guarded, 0.5) - quantile(shared, 0.5),
  };
}

async function weigh(open: Open): Promise<Figures> {
  const megabytes = async (network: NetworkSpec) => {
    await sleep(CALM_MS);
    const [sandboxes, before] = [Array.from({ length: SANDBOXES }, () => open(network)), heldMegabytes()];
    for (const sandbox of sandboxes) await output(sandbox, "true");
    await sleep(CALM_MS);
    const each = (heldMegabytes() - before) / SANDBOXES;
    for (const sandbox of sandboxes) await stop(sandbox);
    return each;
  };
  return { "its own network adds, MB": (await megabytes(true)) - (await megabytes("host")) };
}

async function download(lab: Lab, open: Open): Promise<Figures> {
  const [key, cert] = [lab.path("key.pem"), lab.path("cert.pem")];
  await runProgram("openssl", ["req", "-x509", "-nodes", "-subj", "/CN=bench", "-keyout", key, "-out", cert]);
  const send: RequestListener = (_, response) =>
    Readable.from(Array(DOWNLOAD_MEGABYTES).fill(Buffer.alloc(1e6))).pipe(response);
  const tls = { key: readFileSync(key), cert: readFileSync(cert) };
  const figures: Figures = {};
  for (const [scheme, server] of Object.entries({ http: createServer(send), https: createSecureServer(tls, send) })) {
    await once(server.listen(0, "127.0.0.1"), "listening");
    const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    const command = `curl -fksS --noproxy '*' -o /dev/null -w '%{speed_download}' ${scheme}://${host}`;
    const sandbox = open({ allow: [host] });
    const outside = Number(await runProgram("sh", ["-c", command]));
    const inside = Number(await output(sandbox, command));
    figures[`${scheme} download, MB/s`] = inside / 1e6;
    figures[`${scheme} download, over the speed outside`] = inside / outside;
    await stop(sandbox);
    server.close();
  }
  return figures;
}

async function output(sandbox: SandboxClient, command: string): Promise<string> {
  const result = await sandbox.run(command);
  if (result.state !== "exited" || result.exitCode !== 0) throw new Error(`\`${command}\` failed: ${result.text}`);
  return result.text;
}

function stop(sandbox: SandboxClient): Promise<unknown> {
  return sandbox.call("leave", { state: "none" });
}
