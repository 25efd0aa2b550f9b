import type { SpawnRequest } from "./contracts.ts";
import { type CloneSpec, TRAITS } from "./spec.ts";

export const TEMPLATE_KEYS = [
  "goals",
  "role",
  "attributes",
  "constraints",
  "instructions",
  "personality",
  "check",
  "result",
  "model",
  "tools",
  "output",
  "limits",
] as const;

/** What every clone that a model spawns is given. Its words may hold placeholders for what the model asked for. */
export type Template = Partial<Pick<CloneSpec, (typeof TEMPLATE_KEYS)[number]>>;

export const TEMPLATE_PLACEHOLDER = /<(?:CLONE_)?(NAME|ROLE|GOALS|BIG5_PERSONALITY|ATTRIBUTES)>/g;

/** Nothing that a model asks for lifts the template's check, constraints, limits or choice of tools. */
export function shaped(spec: CloneSpec, template: Template, asked: SpawnRequest): CloneSpec {
  const personality = { ...spec.personality, ...template.personality, ...asked.personality };
  const values: Record<string, string> = {
    NAME: asked.name,
    ROLE: asked.role ?? "",
    GOALS: asked.goal,
    BIG5_PERSONALITY: TRAITS.map((trait) => personality[trait] ?? 0).join(","),
    ATTRIBUTES: asked.attributes?.join(", ") ?? "",
  };
  const fill = (texts: string[]) =>
    texts.map((text) => text.replace(TEMPLATE_PLACEHOLDER, (_, name) => values[name] ?? "").trim()).filter(Boolean);
  const { goals = [], role, attributes = [], constraints = [], check } = template;
  const hasGoal = goals.some((goal) => /<(CLONE_)?GOALS>/.test(goal));
  return {
    ...spec,
    ...template,
    personality,
    goals: hasGoal ? fill(goals) : [asked.goal, ...fill(goals)],
    role: fill([role ?? ""])[0] ?? spec.role,
    attributes: [...new Set([...fill(attributes).flatMap((each) => each.split(", ")), ...spec.attributes])],
    constraints: [...new Set([...spec.constraints, ...fill(constraints)])],
    check: check && spec.check ? `(\n${check}\n) && (\n${spec.check}\n)` : (check ?? spec.check),
  };
}
