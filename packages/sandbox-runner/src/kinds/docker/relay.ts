import { PassThrough } from "node:stream";
import { RELAY_SCRIPT, Relay } from "@roslin/network/sandbox";
import type Docker from "dockerode";
import { removeContainer } from "./hibernate.ts";
import { attach } from "./streams.ts";

/** The base of the default image, and the smallest official one that has Perl. */
export const RELAY_IMAGE = "debian:bookworm-slim";

/**
 * Starts the relay of a running sandbox, in a container that shares only its network. The sandbox's own container
 * cannot hold it: a clone is root there, and the relay needs capabilities that a clone must not have.
 */
export async function startRelay(docker: Docker, sandbox: string, labels: Record<string, string>) {
  const container = await docker.createContainer({
    Image: RELAY_IMAGE,
    Entrypoint: ["perl", "-e", RELAY_SCRIPT],
    Cmd: [],
    // It ends with its input, so nothing is left when its runner dies.
    OpenStdin: true,
    StdinOnce: true,
    Labels: labels,
    HostConfig: {
      AutoRemove: true,
      NetworkMode: `container:${sandbox}`,
      CapDrop: ["ALL"],
      CapAdd: ["NET_ADMIN", "NET_BIND_SERVICE", "NET_RAW"],
      // It has up to 2,048 sockets.
      Ulimits: [{ Name: "nofile", Soft: 4096, Hard: 4096 }],
      ReadonlyRootfs: true,
      SecurityOpt: ["no-new-privileges"],
      LogConfig: { Type: "none", Config: {} },
    },
  });
  const remove = () => removeContainer(docker, container.id);
  try {
    const stdin = await attach(container);
    const [stdout, stderr] = [new PassThrough(), new PassThrough()];
    container.modem.demuxStream(stdin, stdout, stderr);
    stdin.on("close", () => stderr.end());
    const relay = new Relay({ stdin, stdout, stderr });
    await container.start();
    await relay.start(null);
    return { relay, stop: () => remove().finally(() => stdin.destroy()) };
  } catch (error) {
    await remove();
    throw error;
  }
}
