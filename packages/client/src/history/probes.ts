import { randomUUID } from "node:crypto";
import { oneLine, RoslinError } from "@roslin/base";
import { type Session, SwarmHost } from "@roslin/daemon";
import {
  type CloneSpec,
  type CommandResult,
  DEFAULT_LIMITS,
  itemVariables,
  type Limits,
  NO_FILES,
  type Outcome,
  SETUP_FAILED,
  type SwarmSpec,
  toName,
} from "@roslin/protocol";
import { type CloneState, cloneOf, openQuestions, type SwarmState } from "@roslin/state";
import { keyFor } from "@roslin/system";
import type { Store } from "@roslin/workspace";
import { specAlone } from "../export/alone.ts";
import { removeSwarm, stopSwarm } from "../lifecycle.ts";
import { claim, discard } from "../storage/sweep.ts";
import { copyFrom, staysLocal } from "./derived.ts";
import type { CheckResult } from "./search.ts";

/** As in `git bisect run`. */
const SKIP_EXIT_CODE = 125;

interface Settings {
  original: SwarmState;
  /** The clone whose sandbox and setup every check gets. */
  template: CloneState;
  approve: string[];
  check: string;
  limits: Partial<Limits>;
  signal?: AbortSignal;
}

/**
 * A temporary swarm that runs a check on trees of another. Each run is a clone with no model, so it is placed like any
 * clone, and has a new copy that no earlier run has left anything in.
 */
export class Probes {
  private readonly id = randomUUID();
  readonly key = keyFor(this.id);
  /** The end of what the check showed, on each tree on which it has failed. */
  readonly failures = new Map<string, string>();
  private readonly clones: CloneSpec[] = [];
  private host: SwarmHost | null = null;
  private swarm: { name: string; spec: SwarmSpec; swarmHost: string | undefined; store: Store } | null = null;

  constructor(
    private readonly session: Session,
    private readonly settings: Settings,
  ) {}

  claim(): Promise<void> {
    return claim(this.session, this.key);
  }

  /** `store` holds the trees, and sends snapshots under this swarm's key. */
  async open(store: Store, base: string): Promise<void> {
    const { session, id, key, settings } = this;
    this.host = staysLocal(session, settings.original) ? SwarmHost.start(session.context) : null;
    const wanted = specOf(settings, await store.commit(base, [NO_FILES], "base"));
    await copyFrom(session, settings.original, key, [{ ...wanted, workspace: { ...wanted.workspace, origin: null } }]);
    const spec = (await this.host?.prepare(wanted)) ?? wanted;
    const swarmHost = await this.host?.serve(session.connection);
    const { swarm } = await session.call("run", {
      id,
      submission: { spec: { ...spec, clones: [] }, blobs: {} },
      swarmHost,
    });
    this.swarm = { name: swarm, spec, swarmHost, store };
  }

  async run(trees: string[]): Promise<CheckResult[]> {
    const { session, swarm, clones } = this;
    const [pattern] = swarm?.spec.clones ?? [];
    if (!swarm || !pattern) throw new Error("The probes have not been opened.");
    const { spec, store, swarmHost } = swarm;
    for (const tree of trees) {
      const base = await store.commit(tree, [spec.workspace.origin ?? NO_FILES], "probe");
      clones.push({ ...pattern, name: `check-${clones.length + 1}`, base });
    }
    await session.rested(this.key);
    const revision = { type: "file" as const, spec: { ...spec, clones }, blobs: {} };
    await session.call("resume", { id: randomUUID(), swarm: swarm.name, swarmHost, revision });
    const state = await this.ended();
    return clones.slice(-trees.length).map(({ name }, at) => {
      const { result, output } = readOutcome(cloneOf(state, name).outcome);
      if (result === "fail") this.failures.set(trees[at] ?? "", output);
      return result;
    });
  }

  async close(): Promise<void> {
    const { session, swarm } = this;
    try {
      if (swarm) await stopSwarm(session, { swarm: swarm.name });
    } finally {
      await this.host?.stop();
    }
    await (swarm ? removeSwarm(session, swarm.name, true) : discard(session, this.key));
  }

  private async ended(): Promise<SwarmState> {
    const { signal } = this.settings;
    let told: string | null = null;
    const isOver = ({ unfinished, pause, starved, stalled }: SwarmState) => {
      if (starved && starved !== told) this.session.context.progress(`The check waits: ${starved}`);
      told = starved;
      return unfinished === 0 || pause !== null || stalled;
    };
    const state = await this.session.stateWhen(this.key, isOver, signal);
    signal?.throwIfAborted();
    const [question] = openQuestions(state);
    if (question) {
      const fix = "It is run again for each check. To allow that, add --approve never.";
      throw new RoslinError("conflict", `The setup needs your consent to: ${oneLine(question.text, 200)}\n${fix}`);
    }
    const isAborted = ({ outcome }: CloneState) => outcome?.reason && !outcome.reason.startsWith(SETUP_FAILED);
    const cause = state.pause ?? [...state.clones.values()].find(isAborted)?.outcome;
    if (cause) throw new RoslinError("conflict", `The check could not be run: ${cause.reason}`);
    return state;
  }
}

function specOf(
  { original: { spec, limits: theirs }, template, approve, check, limits }: Settings,
  origin: string,
): SwarmSpec {
  const { sandbox } = template.spec;
  const probe: CloneSpec = {
    ...specAlone(template),
    name: "check",
    isProbe: true,
    check,
    goals: [],
    commands: [],
    result: null,
    last: false,
    agent: null,
    model: null,
    utilityModel: null,
    embeddings: null,
    fallback: [],
    memory: null,
    template: null,
    approve,
    tools: { without: [], modules: [], functions: [], mcp: {} },
    web: {},
    member: undefined,
    sandbox: { ...sandbox, env: { ...itemVariables(template.spec), ...sandbox.env }, ports: [], keep: false },
    limits: {},
  };
  const { checkTimeMs, commandTimeMs } = { ...theirs, ...template.limits };
  return {
    name: toName(`bisect-${spec.name}`, "bisect"),
    workspace: { ...spec.workspace, origin, branch: undefined, check: undefined },
    model: { provider: "none" },
    models: {},
    limits: { ...DEFAULT_LIMITS, checkTimeMs, commandTimeMs, ...limits },
    vars: spec.vars,
    debug: false,
    clones: [probe],
    defaults: probe,
    origin: { ...spec.origin, file: null, digest: "" },
  };
}

/** A check that takes too long has failed, and so has one whose setup fails on those files. */
function readOutcome(outcome: Outcome | null): { result: CheckResult; output: string } {
  const ran = outcome?.data as CommandResult | undefined;
  if (!ran) return { result: "fail", output: outcome?.reason ?? "" };
  const { head, omitted, tail } = ran.output;
  const code = ran.state === "exited" ? ran.exitCode : null;
  const ending =
    code !== null
      ? `exited with ${code}`
      : ran.state === "killed"
        ? "took longer than the limit check_time"
        : "was interrupted";
  const output = `${omitted > 0 ? tail : head}\n[${ending}]`.trimStart();
  return { result: code === 0 ? "pass" : code === SKIP_EXIT_CODE ? "skip" : "fail", output };
}
