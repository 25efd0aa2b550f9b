import { groupBy, isObject } from "@roslin/base";
import { addSpending, memberName, NOTHING_SPENT, type Results } from "@roslin/protocol";
import { itemsIn, pipelinesOf } from "./groups.ts";
import { activeTopLevel, type CloneState, type SwarmState } from "./state.ts";
import { costOf, statusOf } from "./views.ts";

type Cells = Map<string, unknown>;

/** These keep their names. A field or a result that has one of them gets a prefix. */
const OWN_COLUMNS = ["list", "status", "reason", "usd", "tokens", "clone"];

/** One item, with the clones that it has in each stage. */
interface Line {
  list: string | null;
  stages: CloneState[][];
}

/**
 * The table of one group, or with null of each list through all its stages. A swarm with no list has a row for each
 * clone.
 */
export function resultsOf(swarm: SwarmState, group: string | null): Results {
  const lines = linesOf(swarm, group);
  const hasSeveralLists = new Set(lines.map(({ list }) => list)).size > 1;
  const fields = new Columns(OWN_COLUMNS);
  const items = lines.map(({ stages }) => fields.name("item", fieldsOf(stages[0]?.[0])));
  const results = new Columns([...OWN_COLUMNS, ...fields.names.values()]);
  const rows = lines.map(({ list, stages }, at): Cells => {
    const clones = stages.map(representativeOf);
    const decisive = clones.find(({ outcome }) => outcome?.status !== "succeeded") ?? (clones.at(-1) as CloneState);
    const { status, reason } = statusOf(swarm, decisive);
    const spent = stages.flat().reduce((sum, { subtreeSpent }) => addSpending(sum, subtreeSpent), NOTHING_SPENT);
    const { usd, tokens } = costOf(spent);
    // The last stage has the first choice of names.
    const outputs = clones.toReversed().map((clone) => {
      const prefix = clones.length > 1 ? (clone.spec.member?.group ?? "") : "result";
      return results.name(prefix, outputOf(clone), list);
    });
    const own = { list, status, reason, usd: usd && Number(usd.toFixed(6)), tokens: tokens.input + tokens.output };
    return new Map([...(items[at] ?? []), ...outputs.flat(), ...Object.entries(own), ["clone", decisive.spec.name]]);
  });
  const columns = [
    ...new Set([
      ...(hasSeveralLists ? ["list"] : []),
      ...fields.names.values(),
      "status",
      ...results.inOrder(swarm),
      ...OWN_COLUMNS.slice(2),
    ]),
  ];
  return {
    columns,
    rows: rows.map((cells) => Object.fromEntries(columns.map((name) => [name, cells.get(name) ?? null]))),
  };
}

function linesOf(swarm: SwarmState, group: string | null): Line[] {
  if (swarm.groups.size === 0) {
    const members = groupBy(activeTopLevel(swarm), ({ spec }) => memberName(spec));
    return [...members.values()].map((racers) => ({ list: null, stages: [racers] }));
  }
  const pipelines =
    group === null ? pipelinesOf(swarm) : [[...swarm.groups.values()].filter(({ spec }) => spec.name === group)];
  return pipelines.flatMap((pipeline) =>
    itemsIn(pipeline).map((stages) => ({ list: pipeline[0]?.spec.name ?? null, stages })),
  );
}

/** Of a race, the winner, or else a racer that may still win. */
function representativeOf(racers: CloneState[]): CloneState {
  const found = racers.find(({ outcome }) => outcome?.status === "succeeded") ?? racers.find(({ outcome }) => !outcome);
  return found ?? (racers[0] as CloneState);
}

function fieldsOf(clone: CloneState | undefined): [string, unknown][] {
  const { item = null, member } = clone?.spec ?? {};
  return item === null ? [] : member?.isRow ? Object.entries(JSON.parse(item)) : [["item", item]];
}

/**
 * A schema's properties are columns before any clone has filled them, so the table keeps its shape as the swarm runs.
 */
function outputOf({ spec, outcome }: CloneState): [string, unknown][] {
  const data = outcome?.data;
  const declared = Object.keys(Object(spec.result?.properties)).map((name): [string, unknown] => [name, null]);
  if (isObject(data)) return [...new Map([...declared, ...Object.entries(data)])];
  return declared.length > 0 ? declared : [["result", data ?? outcome?.result]];
}

/** Gives each column its own name if that is free, and otherwise a prefix. */
class Columns {
  /** The name of each column, by its prefix and its own name. */
  readonly names = new Map<string, string>();
  private readonly taken = new Map<string | null, Set<string>>();

  constructor(private readonly reserved: string[]) {}

  /** Different lists share their columns, since no row belongs to two. */
  name(prefix: string, cells: [string, unknown][], list: string | null = null): [string, unknown][] {
    const taken = this.taken.get(list) ?? new Set(this.reserved);
    this.taken.set(list, taken);
    return cells.map(([own, value]) => {
      const id = [prefix, list, own].join("\0");
      let name = this.names.get(id);
      if (name === undefined) {
        for (name = own; taken.has(name); ) name = `${prefix}.${name}`;
        this.names.set(id, name);
        taken.add(name);
      }
      return [name, value];
    });
  }

  /** The names, with those of earlier stages first. */
  inOrder({ groups }: SwarmState): string[] {
    const placeOf = (id: string) => [...groups.keys()].indexOf(id.split("\0")[0] ?? "");
    return [...this.names].sort(([a], [b]) => placeOf(a) - placeOf(b)).map(([, name]) => name);
  }
}
