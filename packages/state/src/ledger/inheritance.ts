import {
  type CloneSpec,
  goalOf,
  plannedChildren,
  type SpawnRequest,
  TEMPLATE_PLACEHOLDER,
  type Template,
  type ToolsSpec,
  TRAITS,
} from "@roslin/protocol";

/** Nothing that a model asks for lifts the template's check, constraints, limits or choice of tools. */
export function applyTemplate(spec: CloneSpec, template: Template, asked: SpawnRequest): CloneSpec {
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
    tools: toolsUnder(spec.tools, template),
    goals: hasGoal ? fill(goals) : [asked.goal, ...fill(goals)],
    role: fill([role ?? ""])[0] ?? spec.role,
    attributes: [...new Set([...fill(attributes).flatMap((each) => each.split(", ")), ...spec.attributes])],
    constraints: [...new Set([...spec.constraints, ...fill(constraints)])],
    check: check && spec.check ? `(\n${check}\n) && (\n${spec.check}\n)` : (check ?? spec.check),
  };
}

/** A child's tools. It has none that its superior lacks, unless the template names that one. */
function toolsUnder(superiors: ToolsSpec, template: Template | null): ToolsSpec {
  if (!template?.tools) return superiors;
  const { without, isRelative, modules, functions } = template.tools;
  const lacking = isRelative ? [...new Set([...without, ...superiors.without])] : without;
  return { without: lacking, modules, functions, mcp: superiors.mcp };
}

/** A spawned clone, held to its superior's rules as they now stand. */
export function underRulesOf(superior: CloneSpec, child: CloneSpec): CloneSpec {
  const planned = plannedChildren(superior).find(({ name }) => name === child.name);
  const rules =
    planned && goalOf(planned) === goalOf(child)
      ? { ...planned, approve: [...new Set([...superior.approve, ...planned.approve])] }
      : { ...superior, tools: toolsUnder(superior.tools, superior.template) };
  const { approve, tools, web, template, memory } = rules;
  const constraints = [...new Set([...child.constraints, ...rules.constraints])];
  const protect =
    superior.protect || rules.protect ? [...new Set([superior.protect ?? [], rules.protect ?? []].flat())] : undefined;
  const sandbox = { ...child.sandbox, network: rules.sandbox.network };
  return { ...child, approve, protect, sandbox, tools, web, template, constraints, memory: memory && child.memory };
}
