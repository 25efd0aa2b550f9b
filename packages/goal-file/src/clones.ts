import { type CloneSpec, isName, LEAD, NAME_RULE, toName } from "@roslin/protocol";
import type { ReadContext } from "./context.ts";
import { type Groups, resolveDependencies } from "./dependencies.ts";
import { itemsOf } from "./items.ts";
import { type CloneEntry, cloneEntry, expansion, MAX_CLONES, WORK_KEYS } from "./keys.ts";
import { isPersonalityList } from "./personality.ts";
import { fillPlaceholders, isMap } from "./placeholders.ts";
import type { Path } from "./problems.ts";
import { parseAt } from "./shapes.ts";
import { toCloneSpec } from "./spec.ts";
import { nestChildren } from "./steps.ts";

export const ONE_MODEL_ONLY = 'Name one model. Others go under "fallback", unless this is a "race".';

/** Every clone that a file describes, with `each` and `count` expanded, and the lead last. */
export function readClones(entries: Record<string, unknown>, context: ReadContext): CloneSpec[] {
  const groups: Groups = new Map();
  const hasLead = context.isChat || hasWork(context.file);
  const names = new Set(hasLead ? [LEAD] : []);
  for (const [group, entry] of Object.entries(entries)) {
    const clones = readGroup(group, typeof entry === "string" ? { goal: entry } : (entry ?? {}), context);
    groups.set(group, clones);
    const problem = namingProblem(group, clones, names);
    if (problem) context.error(["clones", group], problem, "key");
    if (names.size > MAX_CLONES) return [];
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
  } else if (groups.size === 0) {
    context.error([], 'There is nothing to do. Add a "goal", or "clones" that have goals.');
  } else {
    const stray = Object.entries(context.file).find(([key, value]) => WORK_KEYS.includes(key) && value !== undefined);
    if (stray) context.error([stray[0]], 'This describes the lead, which has no "goal". Add one, or move this.', "key");
  }
  nestChildren(groups, leads, context);
  resolveDependencies(groups, context);
  return [...[...groups.values()].flat(), ...leads];
}

function namingProblem(group: string, clones: CloneSpec[], taken: Set<string>): string | undefined {
  const names = new Set([group, ...clones.map((clone) => clone.name)]);
  // Names become folders, and some file systems cannot tell "A" from "a".
  const clash = [...names].find((name) => taken.has(name.toLowerCase()));
  for (const name of names) taken.add(name.toLowerCase());
  if (![...names].every(isName)) return `A clone's name is ${NAME_RULE}. Try "${toName(group, "clone")}".`;
  if (clash?.toLowerCase() === LEAD)
    return `The goal at the top already makes a clone named "${LEAD}". Rename this one.`;
  if (clash !== undefined) return `Another clone is already named "${clash}". Rename this one.`;
  return taken.size > MAX_CLONES ? `A goal file may make up to ${MAX_CLONES} clones. Split the work.` : undefined;
}

function readGroup(group: string, entry: unknown, context: ReadContext): CloneSpec[] {
  const path = ["clones", group];
  const typed = isMap(entry) ? { each: entry.each, count: entry.count } : {};
  const many = parseAt(expansion, fillPlaceholders(typed, path, context.scope, context), path, context);
  const items = many && context.tryAt([...path, "each"], () => itemsOf(many, context.workspace));
  if (items === undefined) return [];

  const clones: CloneSpec[] = [];
  for (const [at, given] of (items ?? [null]).slice(0, MAX_CLONES).entries()) {
    const rest = isMap(entry) ? { ...entry, each: undefined } : entry;
    const item = given ?? (isMap(entry) && typeof entry.item === "string" ? entry.item : null);
    const parsed = parseAt(
      cloneEntry,
      fillPlaceholders(rest, path, { ...context.scope, item }, context),
      path,
      context,
    );
    if (!parsed) return [];
    if (!hasWork(parsed)) context.error(path, 'This clone has nothing to do. Give it a "goal" or "commands".', "key");
    clones.push(...expandRace(items ? `${group}-${at + 1}` : group, parsed, item, path, context));
    if (clones.length > MAX_CLONES) break;
  }
  return clones;
}

/** One clone, or with `race` several, which take the listed models and personalities in turn. */
function expandRace(
  name: string,
  entry: CloneEntry,
  item: string | null,
  path: Path,
  context: ReadContext,
): CloneSpec[] {
  const { race = 0, model = [], personality = context.file.personality } = entry;
  if (race === 0) {
    if (model.length > 1) context.error([...path, "model"], ONE_MODEL_ONLY);
    return [toCloneSpec(name, entry, item, path, context)];
  }
  if (!entry.check?.trim()) context.error([...path, "race"], 'A race is won by passing a check. Add a "check".', "key");
  const personalities = isPersonalityList(personality) ? personality : [personality];
  if (Math.max(model.length, personalities.length) > race)
    context.error(
      [...path, "race"],
      "More models or personalities are listed than there are clones to race. Raise this.",
    );
  return Array.from({ length: race }, (_, at) => {
    const own = {
      model: model.slice(at % model.length).slice(0, 1),
      personality: personalities[at % personalities.length],
    };
    return { ...toCloneSpec(name, { ...entry, ...own }, item, path, context), name: `${name}-${at + 1}`, race: name };
  });
}

function hasWork({ goal, goals, commands, check }: Pick<CloneEntry, "goal" | "goals" | "commands" | "check">): boolean {
  return [goal, goals, commands, check].flat().some((each) => (typeof each === "string" ? each.trim() : each));
}
