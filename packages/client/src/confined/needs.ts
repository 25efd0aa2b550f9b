import { SHORTEST_SECRET } from "@roslin/base";
import {
  type CloneSpec,
  clonesAndPatterns,
  DEFAULT_LOCAL_MODEL,
  describeTarget,
  functionsOf,
  type ModelProfile,
  modelName,
  modelsOf,
  type NotifyTarget,
  PERMISSIONS,
  permissionFor,
  plannedChildren,
  type SwarmSpec,
  sandboxPermissions,
  workerPermissions,
} from "@roslin/protocol";
import { applyTemplate } from "@roslin/state";
import { secretVariables } from "@roslin/system";
import type { ConfinedPermission, Need } from "./policy.ts";

// What a swarm needs of the policy. It is what a cluster's nodes would ask, and what a swarm host lends without asking.

/** Docker's official images of systems and languages. Any other may be private, or built from another project. */
const PUBLIC_IMAGE =
  /^(docker\.io\/(library\/)?)?(alpine|busybox|clojure|dart|debian|eclipse-temurin|elixir|erlang|fedora|gcc|golang|gradle|haskell|julia|maven|node|perl|php|python|r-base|ruby|rust|swift|ubuntu)(:[\w.-]+)?(@sha256:\w+)?$/;

/** `ownModel` is the one that the user's environment chooses, which needs no permission. */
export function needsOfSpec(spec: SwarmSpec, ownModel: ModelProfile | null): Need[] {
  const { origin, vars } = spec;
  const isOwn = ({ provider, id }: ModelProfile) => provider === "local" && id !== undefined && id === ownModel?.id;
  const judged = (profile: ModelProfile): ModelProfile => (isOwn(profile) ? { ...profile, id: undefined } : profile);
  const clones = everyClone(spec);
  // A model can spawn a clone with any profile, and the clones of one list share theirs.
  const profiles = new Set([
    ...Object.values(spec.models).flatMap((profile) => modelsOf({ ...spec.defaults, model: profile }, null)),
    ...clones.flatMap((clone) => [...modelsOf(clone, spec.model), clone.embeddings]),
  ]);
  return [
    ...clones.flatMap(needsOfClone),
    ...[...profiles].flatMap((profile) => (profile ? needsOfModel(judged(profile), spec.defaults) : [])),
    ...Object.keys(origin.env).map((name): Need => ["variables", `\${{ env.${name} }}`]),
    ...needsOfVariables(vars),
    ...[...functionsOf(spec)].map((name): Need => ["modules", `The function ${name}`]),
  ];
}

export function needsOfNotify(targets: NotifyTarget[]): Need[] {
  return targets.map((target) => [permissionFor(target), `Notifying through ${describeTarget(target)}`]);
}

/** Each kind of clone that a swarm can come to have. */
export function everyClone(spec: SwarmSpec): CloneSpec[] {
  return [...clonesAndPatterns(spec), spec.defaults].flatMap(withDescendants);
}

function withDescendants(clone: CloneSpec): CloneSpec[] {
  const child = { ...clone, name: `a child of ${nameOf(clone)}` };
  const templated = clone.template ? [applyTemplate(child, clone.template, { name: child.name, goal: "" })] : [];
  return [clone, ...templated, ...plannedChildren(clone).flatMap(withDescendants)];
}

function nameOf({ name }: CloneSpec): string {
  return name || "any clone";
}

/** Its models are judged apart, so that a refusal can name the one at fault. */
function needsOfClone(clone: CloneSpec): Need[] {
  const { sandbox, web, memory } = clone;
  const name = nameOf(clone);
  const asked = [...sandboxPermissions(sandbox), ...workerPermissions({ ...clone, ...NO_MODELS }, null)];
  const isPrivateImage = sandbox.image !== null && !PUBLIC_IMAGE.test(sandbox.image);
  return [
    ...asked.map((each): Need => [each, `The use of ${PERMISSIONS[each]} by ${name}`]),
    ...all(isPrivateImage ? ["variables"] : [], `The image ${sandbox.image}, which may be private,`),
    ...all(web.searchUrl && web.search !== "searxng" ? ["variables"] : [], "Sending a key to `search_url`"),
    ...all(memory?.isNamed ? ["outside"] : [], `The memory namespace ${memory?.own}, which all projects share,`),
    ...needsOfVariables({ ...sandbox.env, ...clone.agent?.env }),
  ];
}

const NO_MODELS = { model: null, utilityModel: null, embeddings: null, fallback: [] };

function needsOfModel(profile: ModelProfile, { tools, ...defaults }: CloneSpec): Need[] {
  const { provider, id, baseUrl, headers = {}, params = {} } = profile;
  const name = modelName(profile);
  const alone = { ...defaults, ...NO_MODELS, tools: { ...tools, modules: [], mcp: {} }, web: {} };
  // Native code parses the weights, outside any sandbox.
  const loadsWeights = provider === "local" && id !== undefined && id !== DEFAULT_LOCAL_MODEL.id;
  // A provider has tools, stored files and conversations of its own, which such a parameter can name.
  const namesThings = Object.values(params).some(
    (value) => !/^(-?[\d.]+|true|false)$/.test(JSON.stringify(value ?? 0).replaceAll('"', "")),
  );
  return [
    ...all(workerPermissions(alone, { ...profile, fallback: [] }), `The model ${name}`),
    ...all(baseUrl && provider !== "ollama" ? ["variables"] : [], `Sending a key to the \`base_url\` of ${name}`),
    ...all(Object.keys(headers).length > 0 ? ["variables"] : [], `Sending a key with the \`headers\` of ${name}`),
    ...all(namesThings ? ["variables"] : [], `Sending a key with \`params\` of ${name} that are not numbers`),
    ...all(loadsWeights ? ["endpoints"] : [], `Loading the weights of ${name}`),
  ];
}

/** A clone can be told to print its variables in a form that no mask knows. */
function needsOfVariables(values: Record<string, string>): Need[] {
  const secrets = secretVariables(values).filter(({ value }) => value.length >= SHORTEST_SECRET);
  return secrets.map(({ name }) => ["variables", `Giving clones the secret ${name}`]);
}

function all(permissions: ConfinedPermission[], what: string): Need[] {
  return permissions.map((permission) => [permission, what]);
}
