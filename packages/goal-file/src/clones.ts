import { grouped, isObject } from "@roslin/base";
import {
  type CloneSpec,
  type GroupSpec,
  type Item,
  isName,
  LEAD,
  MAX_CLONES,
  NAME_RULE,
  toName,
} from "@roslin/protocol";
import { ONE_AGENT_ONLY } from "./agent.ts";
import { nestChildren } from "./children.ts";
import type { ReadContext } from "./context.ts";
import { type Entries, resolveDependencies } from "./dependencies.ts";
import {
  checkResultFields,
  firstStageOf,
  type List,
  listerFor,
  readItems,
  readLists,
  shapeOf,
  toGroupSpec,
} from "./groups.ts";
import { type CloneEntry, cloneEntry, WORK_KEYS } from "./keys.ts";
import { isPersonalityList } from "./personality.ts";
import { fillPlaceholders, type Scope } from "./placeholders.ts";
import type { Path } from "./problems.ts";
import { parseAt } from "./shapes.ts";
import { toCloneSpec } from "./spec.ts";

export const ONE_MODEL_ONLY = 'Name one model. Others go under "fallback", unless this is a "race".';

/** The clones that a file describes, with the lead last, and its groups. Lists that are known already are expanded. */
export function readClones(
  typed: Record<string, unknown>,
  context: ReadContext,
): { clones: CloneSpec[]; groups: GroupSpec[] } {
  const lists = readLists(typed, context);
  const hasLead = context.isChat || hasWork(context.file);
  const names = new Set(hasLead ? [LEAD] : []);
  const items = new Map<List, Item[]>();
  for (const list of lists.values()) if (list && !list.source) items.set(list, readItems(list, lists, context));

  const entries: Entries = new Map();
  let count = 0;
  for (const [name, value] of Object.entries(typed)) {
    const [list, entry] = [lists.get(name), typeof value === "string" ? { goal: value } : (value ?? {})];
    const known = list && items.get(firstStageOf(list));
    const { race } = Object(entry);
    const racers = Number(isObject(race) ? race.count : race) || 1;
    count += (known?.length ?? 1) * racers;
    if (count > MAX_CLONES) {
      context.error(
        ["clones", name],
        `A goal file may make up to ${grouped(MAX_CLONES)} clones. Split the work.`,
        "key",
      );
      return { clones: [], groups: [] };
    }
    const clones = list === null ? [] : readEntry(name, entry, list, known ?? [], context);
    entries.set(name, { clones, list });
    const problem = namingProblem(name, list?.source ? [] : clones, names);
    if (problem) context.error(["clones", name], problem, "key");
    else if (list?.source && !isName(`${name}-99999-100`))
      context.error(["clones", name], "This name leaves no room for its clones' numbers. Shorten it.", "key");
  }

  const leads: CloneSpec[] = [];
  if (hasLead) {
    // At the top of the file, the model and the limits belong to the swarm and not to the lead.
    const { model: _model, limits: _limits, ...own } = context.file;
    const entry = own.race
      ? { ...own, model: context.file.model?.slice(1).length ? context.file.model : undefined }
      : own;
    leads.push(
      ...expandRace(LEAD, entry, null, [], context).map((spec) => ({ ...spec, last: true, isChat: context.isChat })),
    );
    const clash = leads.find(({ name }) => name !== LEAD && names.has(name));
    if (clash) context.error(["race"], `Another clone is already named "${clash.name}". Rename that one.`, "key");
    for (const key of ["check", "result", "race"] as const)
      if (context.isChat && own[key])
        context.error([key], `A chat has no end, so it cannot have a ${key}. Remove it.`, "key");
  } else if (entries.size === 0) {
    context.error([], 'There is nothing to do. Add a "goal", or "clones" that have goals.');
  } else {
    const stray = Object.entries(context.file).find(([key, value]) => WORK_KEYS.includes(key) && value !== undefined);
    if (stray) context.error([stray[0]], 'This describes the lead, which has no "goal". Add one, or move this.', "key");
  }
  nestChildren(entries, leads, context);
  const groups = [...lists.values()].flatMap((list) =>
    list ? toGroupSpec(list, entries.get(list.name)?.clones ?? []) : [],
  );
  const listers = addListers(entries, lists, context);
  resolveDependencies(entries, listers, context);
  const clones = [...entries].flatMap(([name, { clones, list }]) =>
    list?.source ? (listers.get(name) ?? []) : clones,
  );
  return { clones: [...clones, ...leads], groups };
}

/** Makes the lister of each list that is read at run time, and marks the clones whose results those read. */
function addListers(entries: Entries, lists: Map<string, List | null>, context: ReadContext): Map<string, CloneSpec> {
  const listers = new Map<string, CloneSpec>();
  for (const [name, { list, clones }] of entries) {
    const [pattern] = clones;
    if (list?.follows) checkResultFields(list, entries.get(list.follows.name)?.clones[0], context);
    if (!list?.source || list.follows || !pattern) continue;
    const { source } = list;
    const shape = shapeOf(list, lists, context);
    listers.set(name, listerFor(name, pattern, source, shape, context));
    for (const planner of (source.type === "from" && entries.get(source.clone)?.clones) || [])
      planner.feeds = [...(planner.feeds ?? []), shape];
  }
  return listers;
}

function namingProblem(group: string, clones: CloneSpec[], taken: Set<string>): string | undefined {
  const names = new Set([group, ...clones.map((clone) => clone.name)]);
  // Names become folders, and some file systems cannot tell "A" from "a".
  const clash = [...names].find((name) => taken.has(name.toLowerCase()));
  for (const name of names) taken.add(name.toLowerCase());
  if (![...names].every(isName)) return `A clone's name is ${NAME_RULE}. Try "${toName(group, "clone")}".`;
  if (clash?.toLowerCase() === LEAD)
    return `The goal at the top already makes a clone named "${LEAD}". Rename this one.`;
  return clash === undefined ? undefined : `Another clone is already named "${clash}". Rename this one.`;
}

/** The clones of one entry, or the patterns of a list that has no items yet. */
function readEntry(
  group: string,
  entry: unknown,
  list: List | undefined,
  items: Item[],
  context: ReadContext,
): CloneSpec[] {
  const path = ["clones", group];
  const read = (name: string, item: Scope["item"]) => {
    const rest = isObject(entry) ? { ...entry, each: undefined } : entry;
    const parsed = parseAt(
      cloneEntry,
      fillPlaceholders(rest, path, { ...context.scope, item }, context),
      path,
      context,
    );
    if (!parsed) return [];
    if (!hasWork(parsed)) context.error(path, 'This clone has nothing to do. Give it a "goal" or "commands".', "key");
    return expandRace(name, parsed, typeof item === "object" ? item : null, path, context);
  };
  if (!list) return read(group, isObject(entry) && typeof entry.item === "string" ? { text: entry.item } : null);
  if (list.source) return read(group, list.follows ? "stage" : "later");
  return items.flatMap(({ text, ...row }, at) =>
    read(`${group}-${at + 1}`, { text, ...row }).map((spec) => ({ ...spec, member: { group, ...row } })),
  );
}

/** One clone, or with `race` several, which take the listed models and personalities in turn. */
function expandRace(name: string, entry: CloneEntry, item: Item | null, path: Path, context: ReadContext): CloneSpec[] {
  const { race, model = [], agent = [], personality = context.file.personality } = entry;
  if (!race) {
    if (model.length > 1) context.error([...path, "model"], ONE_MODEL_ONLY);
    if (agent.length > 1 && path.length > 0) context.error([...path, "agent"], ONE_AGENT_ONLY);
    return [toCloneSpec(name, entry, item, path, context)];
  }
  const { count = 1 } = race;
  const judge = race.judge?.trim() || undefined;
  if (race.count === undefined)
    context.error([...path, "race"], 'Say how many clones are to race, as in "count: 3".', "key");
  if (!entry.check?.trim()) context.error([...path, "race"], 'A race is won by passing a check. Add a "check".', "key");
  const personalities = isPersonalityList(personality) ? personality : [personality];
  if (Math.max(model.length, agent.length, personalities.length) > count)
    context.error(
      [...path, "race"],
      "More models, agents or personalities are listed than there are clones to race. Raise this.",
    );
  return Array.from({ length: count }, (_, at) => {
    const own = {
      model: model.slice(at % model.length).slice(0, 1),
      agent: entry.agent?.slice(at % agent.length).slice(0, 1),
      personality: personalities[at % personalities.length],
    };
    const spec = toCloneSpec(name, { ...entry, ...own }, item, path, context);
    return { ...spec, name: `${name}-${at + 1}`, race: name, ...(judge && { judge }) };
  });
}

function hasWork({ goal, goals, commands, check }: Pick<CloneEntry, "goal" | "goals" | "commands" | "check">): boolean {
  return [goal, goals, commands, check].flat().some((each) => (typeof each === "string" ? each.trim() : each));
}
