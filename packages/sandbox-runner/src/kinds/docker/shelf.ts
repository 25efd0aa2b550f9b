import { sleep } from "@roslin/base";
import type Docker from "dockerode";
import type { SandboxId } from "../kind.ts";
import { unless } from "./engine.ts";
import { containerName, LABELS } from "./request.ts";

const REPOSITORY = "roslin-shelf";
const REMOVAL_MS = 30_000;

/** The image that holds a paused clone's system, so that a pause leaves no container and loses no package. */
export function shelfOf({ key, clone }: SandboxId): string {
  return `${REPOSITORY}:${key}-${clone}`;
}

/** Another process may be doing the same to the same container, so "it has gone" and "it is going" are both fine. */
export async function shelve(docker: Docker, id: string): Promise<void> {
  const container = docker.getContainer(id);
  const labels = (await unless([404], container.inspect()))?.Config.Labels;
  const [key, clone] = [labels?.[LABELS.key], labels?.[LABELS.clone]];
  if (!key || !clone) return;
  await unless([404, 409, 500], container.kill());
  await unless(
    [404, 409],
    container.commit({ _query: { container: id, repo: REPOSITORY, tag: `${key}-${clone}` }, _body: {} }),
  );
  await removeContainer(docker, id);
}

export async function discard(docker: Docker, sandbox: SandboxId): Promise<void> {
  await removeContainer(docker, containerName(sandbox));
  await unless([404], docker.getImage(shelfOf(sandbox)).remove({ force: true }));
}

async function removeContainer(docker: Docker, id: string): Promise<void> {
  const container = docker.getContainer(id);
  if (
    (await unless(
      [409],
      unless([404], container.remove({ force: true, v: true })).then(() => true),
    )) !== null
  )
    return;
  for (let waitedMs = 0; waitedMs < REMOVAL_MS && (await unless([404], container.inspect())); waitedMs += 50)
    await sleep(50);
}
