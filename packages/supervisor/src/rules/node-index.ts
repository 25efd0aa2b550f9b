import { memoize } from "@roslin/base";
import type { NodeInfo } from "@roslin/protocol";

const indexOf = memoize((nodes: readonly NodeInfo[]) => {
  const index = { worker: new Map<unknown, NodeInfo>(), runner: new Map(), caller: new Map() };
  for (const node of nodes) index[node.role].set(node.name, node);
  return index;
});

/** Finds a node in a list that no longer changes. Rules ask this for each clone, and a cluster can have thousands. */
export function findNode(
  nodes: readonly NodeInfo[],
  role: NodeInfo["role"],
  name: string | null,
): NodeInfo | undefined {
  return indexOf(nodes)[role].get(name);
}

export function isLive(nodes: readonly NodeInfo[], role: NodeInfo["role"], name: string | null): boolean {
  return findNode(nodes, role, name) !== undefined;
}
