import { memoize } from "@roslin/base";
import { clonesAndPatterns } from "./lists.ts";
import { plannedChildren } from "./plan.ts";
import type { CloneSpec, SwarmSpec } from "./spec.ts";

/** A result's schema with this as its `$comment` is checked further by a function of the program that runs the swarm. */
export const REFINEMENT = "refinement-";

/** The name of that function, if the schema has one. */
export function refinementOf(schema: Record<string, unknown> | null | undefined): string | null {
  return typeof schema?.$comment === "string" && schema.$comment.startsWith(REFINEMENT) ? schema.$comment : null;
}

/** The names of the tools and refinements that run in a program's own process. */
export function functionsOf(spec: SwarmSpec): Set<string> {
  const [clones, { defaults }] = [clonesAndPatterns(spec), spec];
  const tools = [defaults, ...clones].flatMap(({ tools, template }) => [tools, template?.tools ?? []].flat());
  const withChildren = (clone: CloneSpec): CloneSpec[] => [clone, ...plannedChildren(clone).flatMap(withChildren)];
  const schemas = [defaults, ...clones.flatMap(withChildren)].flatMap(({ result, template }) => [
    result,
    template?.result,
  ]);
  return new Set([
    ...tools.flatMap(({ functions }) => functions.map(({ name }) => name)),
    ...schemas.flatMap((schema) => refinementOf(schema) ?? []),
  ]);
}

/**
 * Every decision of the supervisor asks this, and the answer takes a pass over all clones. A spec is never changed in
 * place.
 */
export const needsCaller = /* @__PURE__ */ memoize((spec: SwarmSpec) => functionsOf(spec).size > 0);
