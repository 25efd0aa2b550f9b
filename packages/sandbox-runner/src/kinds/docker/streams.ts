import { type Duplex, PassThrough, type Readable } from "node:stream";
import type Docker from "dockerode";

/** Dockerode's own `attach` sends its options as a body, which the engine may pass on as the container's input. */
export function attach(container: Docker.Container): Promise<Duplex> {
  const path = `/containers/${container.id}/attach?`;
  const options = { stream: true, stdin: true, stdout: true, stderr: true };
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
    container.modem.dial({ ...request, statusCodes: { 200: true } }, (error: Error | null, stream: unknown) =>
      error ? reject(error) : resolve(stream as Duplex),
    );
  });
}

export async function exec(container: Docker.Container, options: Docker.ExecCreateOptions): Promise<Duplex> {
  const created = await container.exec({ AttachStdout: true, AttachStderr: true, ...options });
  return created.start({ hijack: true, stdin: true, Tty: options.Tty ?? false });
}

/** Without a terminal, the engine sends a program's output and its errors on one stream. The errors are dropped. */
export function stdoutOf(container: Docker.Container, stream: Duplex): Readable {
  const output = new PassThrough();
  container.modem.demuxStream(stream, output, new PassThrough().resume());
  stream.on("close", () => output.destroy());
  return output;
}
