import { existsSync } from "node:fs";
import { type Duplex, PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { Memo, messageOf, oneLine, RoslinError } from "@roslin/base";
import { pick } from "@roslin/system";
import type Docker from "dockerode";
import { Control } from "../../control.ts";
import { hasOtherProcesses, ptyOver, SHARED_PORTS } from "../common.ts";
import { type Enclosure, INSIDE, type Machine, type Plan, type SandboxKind } from "../kind.ts";
import adoptUser from "./adopt-user.sh";
import { connectEngine, type Engine, inTime, unless } from "./engine.ts";
import { ensureImage } from "./images.ts";
import { containerName, containerRequest, LABELS, masksLabel } from "./request.ts";
import { discard, shelfOf, shelve } from "./shelf.ts";

const START_MS = 120_000;
const RELEASE_MS = 600_000;
const AS_ROOT = "/usr/local/lib/roslin/as-root";

/** A container for each clone. */
export function docker({ env, progress }: Machine): SandboxKind {
  const engines = new Memo<Engine>();
  const images = new Memo<string>();
  const engine = () => engines.get("", () => connectEngine(env));
  const imageFor = (wanted: string | null) =>
    images.get(wanted ?? "", async () => ensureImage(await engine(), wanted, progress));

  return {
    name: "docker",
    probe: async () => (await engine()).version,

    async prepare(spec) {
      await imageFor(spec.image);
      const isShared = spec.ports.length > 0 && !(await engine()).hasBridge;
      return { warnings: isShared ? [`the Docker engine has no bridge network: ${SHARED_PORTS}`] : [] };
    },

    async start(plan) {
      const proxies = pick(env, (name) => /_proxy$/i.test(name));
      const [found, image] = [await engine(), await imageFor(plan.spec.image)];
      const from = (image: string) =>
        inTime(start(found, { ...plan, env: { ...proxies, ...plan.env } }, image), START_MS);
      // The image may have been pruned since it was fetched.
      const afresh = async () => {
        images.forget(plan.spec.image ?? "");
        return from(await imageFor(plan.spec.image));
      };
      return unless([404], from(image))
        .then((enclosure) => enclosure ?? afresh())
        .catch((error) => {
          throw new RoslinError("setup", `The container did not start: ${oneLine(messageOf(error), 400)}`, {
            cause: error,
          });
        });
    },

    async release(sandbox, state) {
      const { docker } = await engine();
      await inTime(
        state === "hibernated" ? shelve(docker, containerName(sandbox)) : discard(docker, sandbox),
        RELEASE_MS,
      );
    },

    async reap(runner) {
      const { docker } = await engine();
      const left = await docker.listContainers({ all: true, filters: { label: [`${LABELS.runner}=${runner}`] } });
      await Promise.all(left.map(({ Id }) => shelve(docker, Id)));
    },
  };
}

async function start(engine: Engine, plan: Plan, image: string): Promise<Enclosure> {
  const ids = engine.isRootless ? ["0", "0"] : [String(process.getuid?.() ?? 0), String(process.getgid?.() ?? 0)];
  const { container, isNew, isUsed } = await containerFor(engine, plan, image, ids.join(":"));
  const link = await attach(container);
  const output = new PassThrough();
  container.modem.demuxStream(link, output, output);
  link.on("close", () => output.destroy());
  const control = new Control(link, output);
  const stop = async () => {
    const killed = unless([404, 409, 500], container.kill()).then(() => unless([404], container.wait()));
    await inTime(killed, START_MS).finally(() => link.destroy());
  };

  try {
    await container.start();
    if (isNew && ids[0] !== "0")
      await text(await exec(container, { User: "0", Cmd: ["/bin/sh", "-c", adoptUser, "sh", ...ids] }));
    if ((await control.run('[ -f "$1/empty" ]', INSIDE.shared)).exitCode !== 0) {
      throw new Error("the engine cannot see this machine's folders; it has to run on the same machine as Roslin");
    }
    const root = `/proc/${(await container.inspect()).State.Pid}/root`;
    const canElevate = (await control.run('[ -x "$1" ]', AS_ROOT)).exitCode === 0;
    return {
      folders: INSIDE,
      control,
      // An engine in a virtual machine reports a pid that means nothing here.
      procRoot: existsSync(`${root}${INSIDE.shared}/empty`) ? `${root}/proc` : null,
      asRoot: ids[0] === "0" ? "" : canElevate ? AS_ROOT : null,
      sharesNetwork: !engine.hasBridge,
      isUsed,
      async openPty(argv) {
        const terminal = await inTime(exec(container, { Cmd: argv, AttachStdin: true, Tty: true }), START_MS);
        return ptyOver(terminal, terminal);
      },
      isBusy: () => hasOtherProcesses(control),
      stop,
    };
  } catch (error) {
    link.destroy();
    if (isNew) await unless([404, 409], container.remove({ force: true }));
    throw error;
  }
}

/** The clone's stopped container if this runner has one, or else a new one, from its shelved system if there is one. */
async function containerFor({ docker, hasBridge }: Engine, plan: Plan, image: string, user: string) {
  const found = await unless([404], docker.getContainer(containerName(plan)).inspect());
  if (found?.Config.Labels[LABELS.runner] === plan.runner && found.Config.Labels[LABELS.masks] === masksLabel(plan))
    return { container: docker.getContainer(found.Id), isNew: false, isUsed: true };
  if (found) await shelve(docker, found.Id);
  const shelved = await unless([404], docker.getImage(shelfOf(plan)).inspect());
  const request = containerRequest(plan, shelved ? shelfOf(plan) : image, user, hasBridge);
  return { container: await docker.createContainer(request), isNew: true, isUsed: shelved !== null };
}

/** Dockerode's own `attach` sends its options as a body, which the engine may pass on as the container's input. */
function attach(container: Docker.Container): Promise<Duplex> {
  const path = `/containers/${container.id}/attach?`;
  const options = { stream: true, stdin: true, stdout: true };
  const request = {
    path,
    method: "POST",
    options,
    file: Buffer.alloc(0),
    hijack: true,
    openStdin: true,
    isStream: true,
  };
  return new Promise((resolve, reject) => {
    container.modem.dial({ ...request, statusCodes: { 200: true } }, (error: Error | null, link: unknown) =>
      error ? reject(error) : resolve(link as Duplex),
    );
  });
}

async function exec(container: Docker.Container, options: Docker.ExecCreateOptions): Promise<Duplex> {
  const created = await container.exec({ AttachStdout: true, AttachStderr: true, ...options });
  return created.start({ hijack: true, stdin: true, Tty: options.Tty ?? false });
}
