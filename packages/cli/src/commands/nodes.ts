import { type NodeView, sanitize } from "@roslin/client";
import { defineCommand } from "../command.ts";
import type { Colors } from "../console.ts";
import { table } from "../render/table.ts";

export const nodes = defineCommand({
  usage: "nodes",
  describe: "List a cluster's supervisors, workers and runners",
  async run(_args, { roslin, console }) {
    const nodes = await roslin.nodes();
    console.result({ nodes }, (colors) => describe(nodes, colors));
  },
});

function describe(nodes: NodeView[], { dim, red }: Colors): string[] {
  const rows = nodes.map(({ name, role, status, load, slots, version, labels, accepts }) =>
    [
      name,
      role,
      status,
      role === "supervisor" ? "" : `${load}${slots === null ? "" : `/${slots}`}`,
      version,
      labels.join(","),
      accepts.join(","),
    ].map((cell) => sanitize(String(cell))),
  );
  return [
    ...table([["NAME", "ROLE", "STATUS", "LOAD", "VERSION", "LABELS", "ACCEPTS"].map(dim), ...rows]),
    ...nodes.flatMap(({ reason }) => (reason === null ? [] : [red(`${sanitize(reason)}.`)])),
    ...(nodes.some(({ role }) => role === "worker")
      ? []
      : ["", "No worker has joined. `roslin up --listen` prints the command for one."]),
  ];
}
