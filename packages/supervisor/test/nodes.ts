/** The worker and runner of a swarm host, with room for any number of clones. */
export const NODES = ["worker", "runner"].map((role) => ({
  role,
  name: "w",
  machine: "m",
  pool: false,
  load: 0,
  free: Infinity,
}));

export const asGiven = (nodes) => nodes.map((node) => ({ ...node }));
