import { existsSync, readdirSync } from "node:fs";
import Docker from "dockerode";

/** The containers and images of the swarms in a lab. */
export async function inEngine(lab) {
  const docker = new Docker();
  const keys = existsSync(lab.home("sandboxes")) ? readdirSync(lab.home("sandboxes")) : [];
  const isOurs = ({ Labels }) => keys.includes(Labels?.["roslin.swarm"]);
  return {
    containers: (await docker.listContainers({ all: true })).filter(isOurs),
    images: (await docker.listImages()).filter(isOurs),
  };
}
