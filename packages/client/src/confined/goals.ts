import { dirname, resolve } from "node:path";
import { RoslinError } from "@roslin/base";
import { type Context, isOnCluster } from "@roslin/daemon";
import { chooseModel, type Goal, notifyOfEnvironment, readGoal } from "@roslin/goal-file";
import type { ModelProfile, SwarmSpec } from "@roslin/protocol";
import { untrustedSourceOf } from "@roslin/system";
import type { StartOptions } from "../api/options.ts";
import { textOfWords } from "../goals/load.ts";
import { toOverrides } from "../goals/overrides.ts";
import type { Boundary } from "./boundary.ts";
import { everyClone, needsOfNotify, needsOfSpec } from "./needs.ts";
import type { Need, Policy } from "./policy.ts";

export type ConfinedGoal = { file: string } | { yaml: string } | { words: string };

export type ConfinedOptions = Omit<StartOptions, "baseUrl" | "debug" | "detach" | "notify">;

/** Reads and judges the goals of another agent. */
export class GoalJudge {
  constructor(
    private readonly context: Context,
    private readonly policy: Policy,
    private readonly boundary: Boundary,
  ) {}

  /** The goal that is returned is the one that was judged. It holds all that was read, so no later edit reaches it. */
  async read(given: ConfinedGoal, options: ConfinedOptions): Promise<Goal> {
    const { context, policy, boundary } = this;
    const overrides = toOverrides(context, options);
    if (overrides.workspace !== undefined) boundary.requirePath(overrides.workspace);
    const source = { ...this.sourceOf(given), isForCluster: isOnCluster(context) };
    const goal = readGoal({ ...source, overrides });
    const { spec, notify = [] } = goal;

    const isUsers = JSON.stringify(notify) === JSON.stringify(notifyOfEnvironment(context));
    const unflagged =
      options.approve === undefined
        ? spec
        : readGoal({ ...source, overrides: { ...overrides, approve: undefined } }).spec;
    policy.require([
      ...(await this.needsOf(spec)),
      ...(isUsers ? [] : needsOfNotify(notify)),
      ...droppedPatterns(unflagged, spec).map((pattern): Need => ["approve", `Lifting the approval of "${pattern}"`]),
    ]);
    const readOnly = [...(spec.workspace.readOnly ?? []), ...boundary.readOnly];
    return { ...goal, spec: { ...spec, workspace: { ...spec.workspace, readOnly } } };
  }

  /** What a spec asks for in so many words. No clone can change that. */
  needsOfKeys(spec: SwarmSpec): Need[] {
    return needsOfSpec(spec, this.ownModel());
  }

  /** What it takes to run a spec here and now, whoever wrote it. */
  async needsOf(spec: SwarmSpec): Promise<Need[]> {
    const { boundary, context } = this;
    const { workspace, origin } = spec;
    const files = [origin.file ?? [], Object.values(origin.paths)].flat();
    // A clone can write a `.env`, and with a key of its own that may name any address.
    const addresses = Object.keys(context.env).filter(
      (name) =>
        /^((ANTHROPIC|OPENAI)_BASE_URL|AZURE_OPENAI_ENDPOINT)$/.test(name) && untrustedSourceOf(name, context.env),
    );
    return [
      ...this.needsOfKeys(spec),
      ...files.flatMap((file) => boundary.needsOfSource(file)),
      ...(workspace.path === null ? [] : await boundary.needsOfWorkspace(workspace.path)),
      ...addresses.map((name): Need => ["endpoints", `${name}, in a .env that no --env-file has named,`]),
    ];
  }

  private ownModel(): ModelProfile | null {
    const { cwd, env } = this.context;
    try {
      return chooseModel({}, undefined, {}, { folder: cwd, cwd, env });
    } catch {
      // ROSLIN_MODEL may name a profile, which is the goal's and is judged with it.
      return null;
    }
  }

  private sourceOf(given: ConfinedGoal) {
    const { cwd, env } = this.context;
    const local = { folder: cwd, cwd, env, guard: this.boundary };
    if ("words" in given) return { text: textOfWords(given.words), file: "goal", local };
    if ("yaml" in given) return { text: given.yaml, file: "goal", local };
    if (given.file.trim() === "") throw new RoslinError("bad_input", "The file's name is empty. Name a goal file.");
    const path = resolve(cwd, given.file);
    return { text: this.boundary.readText(path), file: given.file, path, local: { ...local, folder: dirname(path) } };
  }
}

/** The goal's own patterns that `--approve` would replace. */
function droppedPatterns(written: SwarmSpec, flagged: SwarmSpec): string[] {
  if (written === flagged) return [];
  const patterns = everyClone(written).flatMap(({ approve }) => approve);
  return patterns.filter((pattern) => !flagged.defaults.approve.includes(pattern));
}
