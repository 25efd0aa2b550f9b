import { type CloneSpec, isName, LEAD, NAME_RULE, toName } from "@roslin/protocol";
import type { Setting } from "./context.ts";
import { itemsOf } from "./items.ts";
import { type Groups, resolveOrder } from "./order.ts";
import { isLineUp } from "./personality.ts";
import { fill, isMap } from "./placeholders.ts";
import type { Path } from "./problems.ts";
import { type CloneEntry, cloneEntry, MAX_CLONES, multiples, WORK_KEYS } from "./schema.ts";
import { check } from "./shapes.ts";
import { toSpec } from "./spec.ts";
import { nestChildren } from "./steps.ts";

export const ONE_MODEL = 'Name one model. Others go under "fallback", unless this is a "race".';

/** Every clone that a file describes, with `each` and `count` expanded, and the lead last. */
export function readRoster(entries: Record<string, unknown>, setting: Setting): CloneSpec[] {
  const groups: Groups = new Map();
  const hasLead = setting.isChat || hasWork(setting.file);
  const names = new Set(hasLead ? [LEAD] : []);
  for (const [group, entry] of Object.entries(entries)) {
    const clones = readGroup(group, typeof entry === "string" ? { goal: entry } : (entry ?? {}), setting);
    groups.set(group, clones);
    const problem = namingProblem(group, clones, names);
    if (problem) setting.error(["clones", group], problem, "key");
    if (names.size > MAX_CLONES) return [];
  }

  const leads: CloneSpec[] = [];
  if (hasLead) {
    // At the top, these two belong to the swarm.
    const { model: _model, limits: _limits, ...own } = setting.file;
    const entry = own.race
      ? { ...own, model: setting.file.model?.slice(1).length ? setting.file.model : undefined }
      : own;
    leads.push(
      ...racersOf(LEAD, entry, null, [], setting).map((spec) => ({ ...spec, last: true, isChat: setting.isChat })),
    );
    const clash = leads.find(({ name }) => name !== LEAD && names.has(name));
    if (clash) setting.error(["race"], `Another clone is already named "${clash.name}". Rename that one.`, "key");
    for (const key of ["check", "result", "race"] as const)
      if (setting.isChat && own[key]) setting.error([key], `A chat has no end, and so no ${key}. Remove it.`, "key");
  } else if (groups.size === 0) {
    setting.error([], 'There is nothing to do. Add a "goal", or "clones" that have goals.');
  } else {
    const stray = Object.entries(setting.file).find(([key, value]) => WORK_KEYS.includes(key) && value !== undefined);
    if (stray) setting.error([stray[0]], 'This describes the lead, which has no "goal". Add one, or move this.', "key");
  }
  nestChildren(groups, leads, setting);
  resolveOrder(groups, setting);
  return [...[...groups.values()].flat(), ...leads];
}

/** What the file gives a clone that says nothing of its own. */
export function readDefaults(setting: Setting): CloneSpec {
  return toSpec("", {}, null, [], setting);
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

function readGroup(group: string, entry: unknown, setting: Setting): CloneSpec[] {
  const path = ["clones", group];
  const typed = isMap(entry) ? { each: entry.each, count: entry.count } : {};
  const many = check(multiples, fill(typed, path, setting.scope, setting), path, setting);
  const items = many && setting.at([...path, "each"], () => itemsOf(many, setting.workspace));
  if (items === undefined) return [];

  const clones: CloneSpec[] = [];
  for (const [at, given] of (items ?? [null]).slice(0, MAX_CLONES).entries()) {
    const rest = isMap(entry) ? { ...entry, each: undefined } : entry;
    const item = given ?? (isMap(entry) && typeof entry.item === "string" ? entry.item : null);
    const parsed = check(cloneEntry, fill(rest, path, { ...setting.scope, item }, setting), path, setting);
    if (!parsed) return [];
    if (!hasWork(parsed)) setting.error(path, 'This clone has nothing to do. Give it a "goal" or "commands".', "key");
    clones.push(...racersOf(items ? `${group}-${at + 1}` : group, parsed, item, path, setting));
    if (clones.length > MAX_CLONES) break;
  }
  return clones;
}

/** One clone, or with `race` several, which take the listed models and personalities in turn. */
function racersOf(name: string, entry: CloneEntry, item: string | null, path: Path, setting: Setting): CloneSpec[] {
  const { race = 0, model = [], personality = setting.file.personality } = entry;
  if (race === 0) {
    if (model.length > 1) setting.error([...path, "model"], ONE_MODEL);
    return [toSpec(name, entry, item, path, setting)];
  }
  if (!entry.check?.trim()) setting.error([...path, "race"], 'A race is won by passing a check. Add a "check".', "key");
  const personalities = isLineUp(personality) ? personality : [personality];
  if (Math.max(model.length, personalities.length) > race)
    setting.error(
      [...path, "race"],
      "More models or personalities are listed than there are clones to race. Raise this.",
    );
  return Array.from({ length: race }, (_, at) => {
    const own = {
      model: model.slice(at % model.length).slice(0, 1),
      personality: personalities[at % personalities.length],
    };
    return { ...toSpec(name, { ...entry, ...own }, item, path, setting), name: `${name}-${at + 1}`, race: name };
  });
}

function hasWork({ goal, goals, commands, check }: Pick<CloneEntry, "goal" | "goals" | "commands" | "check">): boolean {
  return [goal, goals, commands, check].flat().some((each) => (typeof each === "string" ? each.trim() : each));
}
