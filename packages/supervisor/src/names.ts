import { compareTexts, listNames, RoslinError } from "@roslin/base";
import { isName, labelOf, NAME_RULE, type SwarmSpec, type SwarmSummary } from "@roslin/protocol";
import { type CloneState, isSpentLister, type SwarmState } from "@roslin/state";

// How swarms are named, and what the names that a user types refer to.

export function newestFirst<T extends SwarmSummary>(swarms: T[]): T[] {
  return swarms.toSorted((a, b) => compareTexts(b.created, a.created));
}

/** Finds a swarm by its name, by its goal's name (the newest swarm of that goal), or by a unique prefix of its name. */
export function findSwarm<T extends SwarmSummary>(swarms: T[], typed: string): T | undefined {
  const all = newestFirst(swarms);
  const exact = all.find(({ swarm }) => swarm === typed) ?? all.find(({ goal }) => goal === typed);
  const prefixed = all.filter(({ swarm }) => typed !== "" && swarm.startsWith(typed));
  if (exact || prefixed.length <= 1) return exact ?? prefixed[0];
  const names = listNames(prefixed.map(({ swarm }) => swarm));
  throw new RoslinError("bad_input", `"${typed}" could be ${names}. Type more of it.`);
}

/** Finds a clone by its name, or by its item's key or value. */
export function findClone(swarm: SwarmState, typed: string): CloneState {
  const named = swarm.clones.get(typed);
  const members = swarm.groups.get(typed)?.members;
  if (members && (!named || isSpentLister(named))) {
    const fix = `Name one of its clones (${listNames(members.keys(), 3) || "it has none"}), or see: roslin results ${swarm.name}/${typed}`;
    throw new RoslinError("not_found", `${typed} is a list. ${fix}`);
  }
  const found = named ? [named] : [...swarm.clones.values()].filter(({ spec }) => labelOf(spec) === typed);
  if (found.length === 1 && found[0]) return found[0];
  if (found.length > 1) {
    throw new RoslinError(
      "bad_input",
      `"${typed}" is the item of ${listNames(found.map(({ spec }) => spec.name))}. Name one of them.`,
    );
  }
  throw new RoslinError(
    "not_found",
    `${swarm.name} has no clone named "${typed}". It has: ${listNames(swarm.clones.keys())}.`,
  );
}

/** A new swarm's name: the `wanted` one, or else its usual name, or else its goal's with the start of its key. */
export function chooseName(
  wanted: string | undefined,
  { name: usual, spec: { name: goal } }: { name: string; spec: SwarmSpec },
  key: string,
  inUse: string[],
): string {
  const taken = new Set(inUse.map((name) => name.toLowerCase()));
  if (wanted === undefined) {
    if (isName(usual) && !taken.has(usual.toLowerCase())) return usual;
    let length = 4;
    while (taken.has(`${goal}-${key.slice(0, length)}`.toLowerCase())) length++;
    return `${goal}-${key.slice(0, length)}`;
  }
  if (!isName(wanted)) throw new RoslinError("bad_input", `A swarm's name is ${NAME_RULE}.`);
  if (!taken.has(wanted.toLowerCase())) return wanted;
  const fix = `Choose another, go on with \`roslin resume ${wanted}\`, or free the name with \`roslin rm ${wanted}\`.`;
  throw new RoslinError("conflict", `The name "${wanted}" is in use. ${fix}`);
}
