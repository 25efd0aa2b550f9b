import { listNames } from "@roslin/base";
import {
  type CloneSpec,
  clonesAndPatterns,
  displayName,
  isContainer,
  isolates,
  modelsOf,
  type NodeInfo,
  needsModel,
  PERMISSIONS,
  type Permission,
  SANDBOX_KINDS,
  sandboxPermissions,
  workerPermissions,
} from "@roslin/protocol";
import { type CloneState, isLocal, type SwarmState } from "@roslin/state";

/** A live node, with how many more clones one swarm may put on it. */
export type Node = NodeInfo & { load: number; free: number };

export interface NodePair {
  worker: Node;
  runner: Node;
}

export const ALL_FULL = "every worker that could take it is full";

/** A requirement on a node, and what to say if no node meets it. With no message it is only a preference. */
type Filter = [fits: (node: Node) => boolean, otherwise: string | null];

/** Where a clone is to run, or why it can run nowhere. `machine` is the one that holds the swarm's shared workspace. */
export function chooseNodes(
  swarm: SwarmState,
  clone: CloneState,
  available: Node[],
  machine: string | null,
): NodePair | string {
  const ofRole = (role: Node["role"]) => available.filter((node) => node.role === role && !node.draining);
  // A swarm host has checked all that its swarm needs before it offered its nodes.
  const isChecked = isLocal(swarm);
  const workers = applyFilters(ofRole("worker"), isChecked ? [] : workerFilters(swarm, clone.spec));
  const runners = applyFilters(ofRole("runner"), isChecked ? [] : runnerFilters(swarm, clone, machine));
  if (typeof runners === "string") return runners;
  if (typeof workers === "string") return workers;
  const lacking = swarm.notifyNeeds.find((need) => !ofRole("worker").some(({ accepts }) => accepts.includes(need)));
  if (lacking) return `no worker would send its notifications. Its owner can allow that with --accept ${lacking}`;

  // A clone stays with its files, and its process goes beside its sandbox if there is room.
  const own = runners.filter((node) => node.machine === clone.sandbox.machine);
  const places = own.length > 0 ? own : runners;
  const machines = new Set(places.map((runner) => runner.machine));
  const worker = best(
    workers.filter(({ free }) => free > 0),
    (node) => Number(machines.has(node.machine)) - node.load / (node.slots ?? Infinity),
  );
  const runner = best(places, ({ name, machine, load }) => {
    if (name === clone.sandbox.runner) return Infinity;
    return machine === worker?.machine ? 1 + Number(displayName(name) === displayName(worker.name)) : -load;
  });
  return worker && runner ? { worker, runner } : ALL_FULL;
}

function workerFilters({ spec: { model: usual } }: SwarmState, spec: CloneSpec): Filter[] {
  const [model] = modelsOf(spec, usual);
  const isSelfContained =
    model && (model.baseUrl || model.apiKeyEnv || ["none", "local", "ollama"].includes(model.provider));
  const lack = model
    ? `no worker has a key for ${model.provider}`
    : "no worker has a model. Start one with a key in its environment";
  return [
    ANY,
    labelled(spec.on, "no worker has"),
    ...workerPermissions(spec, usual).map((permission) => accepting(permission, "no worker accepts")),
    [
      ({ models }) => Boolean(isSelfContained) || models.includes(model?.provider ?? "default"),
      needsModel(spec) ? lack : null,
    ],
  ];
}

function runnerFilters(swarm: SwarmState, { spec }: CloneState, machine: string | null): Filter[] {
  const { kind, image } = spec.sandbox;
  const kinds = kind === "auto" ? SANDBOX_KINDS.filter(image === null ? isolates : isContainer) : [kind];
  const where = `its workspace is on ${swarm.machineName ?? "the machine that it was run from"}, which`;
  const say = (free: string, pinned: string) => (machine === null ? free : `${where} ${pinned}`);
  const isFirst = machine === null && swarm.spec.workspace.mode === "shared";
  const allLabels = isFirst ? [...new Set(clonesAndPatterns(swarm.spec).flatMap(({ on }) => on))] : [];
  return [
    machine === null ? ANY : [(node) => node.machine === machine, `${where} is away`],
    labelled(spec.on, say("no worker has", "lacks")),
    ...sandboxPermissions(spec.sandbox).map((permission) =>
      accepting(permission, say("no worker accepts", "does not accept")),
    ),
    [
      ({ sandboxes }) => sandboxes.some((each) => kinds.includes(each)),
      `${say("no worker can", "cannot")} start a ${kinds.join(" or ")} sandbox. \`roslin doctor\` there says why`,
    ],
    // The first clone pins the shared workspace to its machine, so it prefers one that suits all the others too.
    [labelled(allLabels, "")[0], null],
  ];
}

const ANY: Filter = [() => true, "there is no worker. `roslin worker` or `roslin up` starts one"];

function labelled(wanted: string[], who: string): Filter {
  const words = `${who} the label${wanted.length > 1 ? "s" : ""} ${listNames(wanted)}`;
  return [({ labels }) => wanted.every((label) => labels.includes(label)), words];
}

function accepting(permission: Permission, who: string): Filter {
  const words = `${who} ${PERMISSIONS[permission]}. Its owner can allow that with --accept ${permission}`;
  return [({ accepts }) => accepts.includes(permission), words];
}

function applyFilters(nodes: Node[], filters: Filter[]): Node[] | string {
  let left = nodes;
  for (const [fits, otherwise] of filters) {
    const fitting = left.filter(fits);
    if (fitting.length > 0) left = fitting;
    else if (otherwise !== null) return otherwise;
  }
  return left;
}

function best(nodes: Node[], score: (node: Node) => number): Node | undefined {
  const scores = nodes.map(score);
  return nodes[scores.indexOf(Math.max(...scores))];
}
