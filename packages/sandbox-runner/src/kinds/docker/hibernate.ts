import { sleep } from "@roslin/base";
import type Docker from "dockerode";
import type { SandboxId } from "../kind.ts";
import { nullOnStatus } from "./engine.ts";
import { containerName, LABELS } from "./request.ts";

/** Engines hold images under this name, so it must not change. */
const REPOSITORY = "roslin-shelf";
const REMOVAL_MS = 30_000;

/** The image that holds a paused clone's system, so that a pause leaves no container and loses no package. */
export function hibernationImage({ key, clone }: SandboxId): string {
  return `${REPOSITORY}:${key}-${clone}`;
}

/** Saves a container as an image and removes it. Another process may be doing the same, so 404 and 409 are expected. */
export async function hibernate(docker: Docker, id: string): Promise<void> {
  const container = docker.getContainer(id);
  const labels = (await nullOnStatus([404], container.inspect()))?.Config.Labels;
  const [key, clone] = [labels?.[LABELS.key], labels?.[LABELS.clone]];
  // A relay's container names no clone, and has no system to save.
  if (!key || !clone) return removeContainer(docker, id);
  await nullOnStatus([404, 409, 500], container.kill());
  await nullOnStatus(
    [404, 409],
    container.commit({ _query: { container: id, repo: REPOSITORY, tag: `${key}-${clone}` }, _body: {} }),
  );
  await removeContainer(docker, id);
}

export async function discard(docker: Docker, sandbox: SandboxId): Promise<void> {
  await removeContainer(docker, containerName(sandbox));
  await nullOnStatus([404], docker.getImage(hibernationImage(sandbox)).remove({ force: true }));
}

export async function removeContainer(docker: Docker, id: string): Promise<void> {
  const container = docker.getContainer(id);
  const removal = nullOnStatus([404], container.remove({ force: true, v: true })).then(() => true);
  if (await nullOnStatus([409], removal)) return;
  // Another process is removing it.
  for (let waitedMs = 0; waitedMs < REMOVAL_MS && (await nullOnStatus([404], container.inspect())); waitedMs += 50)
    await sleep(50);
}
