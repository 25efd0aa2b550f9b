import { itemOf, memberName, type Report } from "@roslin/protocol";
import { stagesUpTo } from "./groups.ts";
import { hasRivalLeft } from "./races.ts";
import { activeTopLevel, type CloneState, cloneOf, type Group, type SwarmState } from "./state.ts";

// What a clone waits for before it begins a round. A group counts as one, so that a list can wait for another list.

const MAX_REPORTS_FOR_MEMBER = 100;

/** Whether it still waits for a predecessor, or for the end of a sample that it is no part of. */
export function isBlocked(swarm: SwarmState, clone: CloneState): boolean {
  const { begun, round, spec } = clone;
  if (begun === round || (spec.isChat && begun > 0)) return false;
  const isUnfinished = (name: string) => !cloneOf(swarm, name).outcome;
  // The searches start at the end, since of thousands those finish last.
  if (spec.last) return swarm.spec.clones.findLastIndex(({ name, last }) => !last && isUnfinished(name)) >= 0;
  return (
    isOutsideSample(swarm, clone) ||
    spec.after.findLastIndex(isUnfinished) >= 0 ||
    (spec.afterGroups ?? []).some((group) => isUnderWay(swarm, group))
  );
}

export function isOutsideSample({ sample }: SwarmState, { position, begun, round, outcome }: CloneState): boolean {
  return sample !== null && position >= sample && begun !== round && !outcome;
}

/** The clones and groups that it has to wait for. */
export function awaitedBy(swarm: SwarmState, clone: CloneState): string[] {
  if (!isBlocked(swarm, clone)) return [];
  const { last, after, afterGroups = [] } = clone.spec;
  if (last) {
    const others = activeTopLevel(swarm).filter(({ spec, outcome }) => !spec.last && !outcome);
    return [...new Set(others.map(({ spec }) => spec.member?.group ?? spec.name))];
  }
  return [
    ...after.filter((name) => !cloneOf(swarm, name).outcome),
    ...afterGroups.filter((group) => isUnderWay(swarm, group)),
  ];
}

/** Whether a group has work left, or may yet get some from its lister or from a stage before it. */
export function isUnderWay(swarm: SwarmState, name: string): boolean {
  const lister = listerOf(swarm, name);
  return (lister !== null && !lister.outcome) || stagesUpTo(swarm, name).some(({ unfinished }) => unfinished.size > 0);
}

/**
 * The name of a member that has not succeeded, in this stage or an earlier one, or of the group if its list could not
 * be read.
 */
export function failureIn(swarm: SwarmState, name: string): string | undefined {
  const status = listerOf(swarm, name)?.outcome?.status ?? "succeeded";
  if (status !== "succeeded") return name;
  const [first] = stagesUpTo(swarm, name).find(({ failed }) => failed.size > 0)?.failed ?? [];
  return first;
}

/** A predecessor whose lack of success keeps this clone from beginning its round. A message overrides that. */
export function failedPredecessor(swarm: SwarmState, clone: CloneState): string | undefined {
  const { spec, begun, round, epoch, reopening, outcome } = clone;
  if (outcome || begun === round || (epoch > 0 && reopening === "mail")) return undefined;
  const hasFailed = (other: CloneState) =>
    other.outcome && other.outcome.status !== "succeeded" && !hasRivalLeft(swarm, other);
  return (
    spec.after.find((name) => hasFailed(cloneOf(swarm, name))) ??
    spec.afterGroups?.map((group) => failureIn(swarm, group)).find(Boolean)
  );
}

/** The outcomes that a clone starts from. A lister that has succeeded has nothing to report. */
export function predecessorReports(swarm: SwarmState, { spec }: CloneState): Report[] {
  const groups = (spec.afterGroups ?? []).flatMap((name) => swarm.groups.get(name) ?? []);
  // Otherwise each item of one long list would be sent, and pay for, all the results of another.
  const summedUp = groups.filter(({ members }) => spec.member && members.size > MAX_REPORTS_FOR_MEMBER);
  const membersOf = (group: Group) => {
    if (!summedUp.includes(group)) return [...group.members.values()].flat();
    return swarm.spec.workspace.mode === "shared"
      ? []
      : [...group.members.values()].flat().filter(({ outcome }) => outcome?.outputs);
  };
  const all = spec.last
    ? activeTopLevel(swarm).filter((other) => !other.spec.last)
    : [...spec.after.map((name) => cloneOf(swarm, name)), ...groups.flatMap(membersOf)];
  const outcome = { status: "succeeded" as const, result: null, reason: null, checked: false };
  const reports = [...new Set(all)].flatMap((other) => {
    if (!other.outcome || isSpentLister(other)) return [];
    // A member that is named alone is no row of a table.
    const isRow = other.spec.member && !spec.after.includes(other.spec.name);
    const row = isRow && { group: other.spec.member?.group, item: itemOf(other.spec) };
    return { name: other.spec.name, outcome: other.outcome, ...row };
  });
  return [...reports, ...summedUp.map(({ spec: { name } }) => ({ name, outcome }))];
}

/** A lister stands for its group until the list has been read. After that, users see only the members. */
export function isSpentLister({ spec, outcome }: CloneState): boolean {
  return spec.lists !== undefined && outcome !== null && (outcome.status === "succeeded" || spec.removed === true);
}

/** The listers that read this clone's result. */
export function listersFedBy(swarm: SwarmState, { spec }: CloneState): CloneState[] {
  const listers = spec.feeds ? [...swarm.groups.keys()].flatMap((name) => swarm.clones.get(name) ?? []) : [];
  return listers.filter(
    ({ spec: own }) => own.lists?.type === "from" && own.lists.clone === memberName(spec) && !own.removed,
  );
}

function listerOf(swarm: SwarmState, group: string): CloneState | null {
  const clone = swarm.clones.get(stagesUpTo(swarm, group)[0]?.spec.name ?? "");
  return clone?.spec.lists && !clone.spec.removed ? clone : null;
}
