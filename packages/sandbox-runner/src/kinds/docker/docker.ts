import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Memo, messageOf, oneLine, RoslinError } from "@roslin/base";
import { networkModeOf } from "@roslin/protocol";
import { pick, proxyVariables, secretsOf } from "@roslin/system";
import type Docker from "dockerode";
import { ControlShell } from "../../control-shell.ts";
import { noOwnNetwork, RESOLV_CONF } from "../../network/setup.ts";
import { hasOtherProcesses, ptyOver, SHARED_NETWORK_WARNING } from "../common.ts";
import {
  foldersInside,
  INSIDE,
  type KindContext,
  type LaunchOptions,
  type SandboxHandle,
  type SandboxKind,
} from "../kind.ts";
import adoptUser from "./adopt-user.sh";
import { readDockerConfig } from "./config.ts";
import { endpointsOf } from "./endpoints.ts";
import { connectEngine, type Engine, nullOnStatus, withTimeout } from "./engine.ts";
import { discard, hibernate, hibernationImage } from "./hibernate.ts";
import { ensureImage } from "./images.ts";
import { containerProxies } from "./proxies.ts";
import { RELAY_IMAGE, startRelay } from "./relay.ts";
import { containerName, containerRequest, LABELS, layoutLabel } from "./request.ts";
import { attach, exec, stdoutOf } from "./streams.ts";

const START_MS = 120_000;
const RELEASE_MS = 600_000;
const AS_ROOT = "/usr/local/lib/roslin/as-root";
const LOOPBACK_PROXY_WARNING =
  "your proxy is on loopback, which a container cannot reach. Name it by another of this machine's addresses, or use bwrap";

/** A container for each clone. */
export function docker(context: KindContext): SandboxKind {
  const { env, progress } = context;
  const engines = new Memo<Engine>();
  const images = new Memo<string>();
  const engine = () =>
    engines.get("", () => {
      const config = readDockerConfig(env, progress);
      return connectEngine(endpointsOf(env, config), config);
    });
  const imageFor = (wanted: string | null) =>
    images.get(wanted ?? "", async () => ensureImage(await engine(), wanted, context));

  return {
    name: "docker",
    probe: async () => (await engine()).version,

    async prepare(spec) {
      await imageFor(spec.image);
      const found = await engine();
      const warnings: string[] = [];
      const mode = networkModeOf(spec);
      if (mode === "guarded") await imageFor(RELAY_IMAGE).catch((error) => Promise.reject(noOwnNetwork(error)));
      if (mode === "host" && spec.ports.length > 0 && !found.hasBridge)
        warnings.push(`the Docker engine has no bridge network: ${SHARED_NETWORK_WARNING}`);
      if (mode === "host" && found.hasBridge && containerProxies(proxyVariables(env), found).needsHostNetwork)
        warnings.push(LOOPBACK_PROXY_WARNING);
      return { warnings };
    },

    async start(launch) {
      const [found, image] = [await engine(), await imageFor(launch.spec.image)];
      const mode = networkModeOf(launch.spec);
      // Elsewhere the gateway uses the proxy, so the container needs neither its address nor its password.
      const proxies = mode === "host" ? containerProxies(proxyVariables(env, launch.env), found).variables : {};
      if (mode === "guarded") writeFileSync(join(launch.folders.shared, "resolv.conf"), RESOLV_CONF);
      // A paused container is saved as an image, with its variables. So only its terminals get proxies and secrets.
      const secrets = pick(launch.env, (name) => secretsOf(name, launch.env[name] ?? "").length > 0);
      const plain = { ...launch, env: pick(launch.env, (name) => !Object.hasOwn(secrets, name)) };
      const from = (image: string) => withTimeout(start(found, plain, image, { ...proxies, ...secrets }), START_MS);
      // The image may have been pruned since it was fetched.
      const refetchAndStart = async () => {
        for (const name of [launch.spec.image ?? "", RELAY_IMAGE]) images.forget(name);
        if (mode === "guarded") await imageFor(RELAY_IMAGE);
        return from(await imageFor(launch.spec.image));
      };
      return nullOnStatus([404], from(image))
        .then((handle) => handle ?? refetchAndStart())
        .catch((error) => {
          throw new RoslinError("setup", `The container did not start: ${oneLine(messageOf(error), 400)}`, {
            cause: error,
          });
        });
    },

    async release(sandbox, state) {
      const { docker } = await engine();
      await withTimeout(
        state === "hibernated" ? hibernate(docker, containerName(sandbox)) : discard(docker, sandbox),
        RELEASE_MS,
      );
    },

    async reap(runner) {
      const { docker } = await engine();
      const left = await docker.listContainers({ all: true, filters: { label: [`${LABELS.runner}=${runner}`] } });
      await Promise.all(left.map(({ Id }) => hibernate(docker, Id)));
    },
  };
}

async function start(
  engine: Engine,
  launch: LaunchOptions,
  image: string,
  terminalEnv: Record<string, string>,
): Promise<SandboxHandle> {
  const ids = engine.isRootless ? ["0", "0"] : [String(process.getuid?.() ?? 0), String(process.getgid?.() ?? 0)];
  const { container, isNew, isReused } = await containerFor(engine, launch, image, ids.join(":"));
  const stream = await attach(container);
  const control = new ControlShell(stream, stdoutOf(container, stream));
  const mode = networkModeOf(launch.spec);
  let relaying: ReturnType<typeof startRelay> | undefined;
  const stopRelay = () =>
    relaying?.then(
      ({ stop }) => stop(),
      () => {},
    );
  const stop = async () => {
    const killed = nullOnStatus([404, 409, 500], container.kill()).then(() => nullOnStatus([404], container.wait()));
    await withTimeout(Promise.all([killed, stopRelay()]), START_MS).finally(() => stream.destroy());
  };

  try {
    await container.start();
    if (mode === "guarded")
      relaying = startRelay(engine.docker, container.id, { [LABELS.runner]: launch.runner, [LABELS.key]: launch.key });
    const [root, canElevate, relayed] = await Promise.all([
      container.inspect().then(({ State }) => `/proc/${State.Pid}/root`),
      setUpContainer(container, control, isNew ? [...ids, launch.workspacePath] : null),
      relaying?.catch((error) => Promise.reject(error.statusCode === 404 ? error : noOwnNetwork(error))),
    ]);
    const Env = Object.entries(terminalEnv).map(([name, value]) => `${name}=${value}`);
    const run = (Cmd: string[], Tty: boolean) =>
      withTimeout(exec(container, { Cmd, Env, AttachStdin: true, Tty }), START_MS);
    return {
      folders: foldersInside(launch),
      control,
      // An engine in a virtual machine reports a pid that means nothing here.
      procRoot: existsSync(`${root}${INSIDE.shared}/empty`) ? `${root}/proc` : null,
      asRoot: ids[0] === "0" ? "" : canElevate ? AS_ROOT : null,
      sharesNetwork: mode === "host" && !engine.hasBridge,
      relay: relayed?.relay ?? null,
      isReused,
      openPty: (argv) => run(argv, true).then((terminal) => ptyOver(terminal, terminal)),
      openPipes: (argv) => run(argv, false).then((input) => ({ input, output: stdoutOf(container, input) })),
      isBusy: () => hasOtherProcesses(control),
      stop,
    };
  } catch (error) {
    stream.destroy();
    await stopRelay();
    if (isNew) await nullOnStatus([404, 409], container.remove({ force: true }));
    throw error;
  }
}

/** Runs `adopt-user.sh` with `args`, if there are any. Returns whether the clone can become root. */
async function setUpContainer(
  container: Docker.Container,
  control: ControlShell,
  args: string[] | null,
): Promise<boolean> {
  if (args?.[0] === "0") await control.run(adoptUser, ...args);
  else if (args) await text(await exec(container, { User: "0", Cmd: ["/bin/sh", "-c", adoptUser, "sh", ...args] }));
  if ((await control.run('[ -f "$1/empty" ]', INSIDE.shared)).exitCode !== 0) {
    throw new Error("the engine cannot see this machine's folders; it has to run on the same machine as Roslin");
  }
  return (await control.run('[ -x "$1" ]', AS_ROOT)).exitCode === 0;
}

/** Reuses the clone's stopped container if this runner made it. Otherwise makes one, from any hibernated image. */
async function containerFor({ docker, hasBridge }: Engine, launch: LaunchOptions, image: string, user: string) {
  const found = await nullOnStatus([404], docker.getContainer(containerName(launch)).inspect());
  if (
    found?.Config.Labels[LABELS.runner] === launch.runner &&
    found.Config.Labels[LABELS.layout] === layoutLabel(launch)
  )
    return { container: docker.getContainer(found.Id), isNew: false, isReused: true };
  if (found) await hibernate(docker, found.Id);
  const hibernated = await nullOnStatus([404], docker.getImage(hibernationImage(launch)).inspect());
  const request = containerRequest(launch, hibernated ? hibernationImage(launch) : image, user, hasBridge);
  return { container: await docker.createContainer(request), isNew: true, isReused: hibernated !== null };
}
