import { existsSync } from "node:fs";
import { join } from "node:path";
import { Memo, RoslinError } from "@roslin/base";
import {
  ALL_PERMISSIONS,
  type CloneSpec,
  type Connection,
  clonesAndPatterns,
  DEFAULT_BUDGET,
  DEFAULT_LOCAL_MODEL,
  hasUserDollarLimit,
  isOnDefaultDollars,
  type ModelProfile,
  modelsOf,
  needsModel,
  type RunnerControl,
  type SandboxSpec,
  type SwarmSpec,
  type WorkerControl,
  whyUnenforced,
} from "@roslin/protocol";
import {
  randomId,
  requireTrustedServer,
  runnerEnvironment,
  type Service,
  secretsIn,
  startService,
} from "@roslin/system";

import type { Context } from "../context.ts";

const INSTALLED = ["node_modules", ".venv", "venv"];

const HOW_TO_SET_A_MODEL = `Do one of these:
  export ANTHROPIC_API_KEY, OPENAI_API_KEY, OPENROUTER_API_KEY, GROQ_API_KEY or GEMINI_API_KEY, or put it in a .env file here
  pass --base-url URL for any server that speaks OpenAI's Chat Completions
  start Ollama
  pass --model local to run an open model on this machine, with no key (a download of ${DEFAULT_LOCAL_MODEL.size})`;

/** An agent-worker and a sandbox-runner for one swarm. They are children of this process, and end when it does. */
export class LocalNodes {
  readonly name = `w-${randomId(3)}`;
  readonly worker: Service<WorkerControl>;
  readonly runner: Service<RunnerControl>;
  private keyNames: string[] = [];

  constructor(private readonly context: Context) {
    const { home, env, progress } = context;
    this.worker = startService("worker", home, env, progress);
    this.runner = startService("runner", home, runnerEnvironment(env), progress);
  }

  /** Checks that every model and sandbox of `spec` is available, and returns it with each choice pinned. */
  async prepare(spec: SwarmSpec): Promise<SwarmSpec> {
    const all = clonesAndPatterns(spec);
    const profiles = [...Object.values(spec.models), ...all.flatMap((clone) => modelsOf(clone, spec.model))];
    this.keyNames = profiles.flatMap((profile) => profile?.apiKeyEnv ?? []);
    for (const { tools } of all)
      for (const server of Object.values(tools.mcp)) requireTrustedServer(this.context.env, server);
    const { model, arePaid } = await this.checkModels(spec);
    await this.checkAgents(all, model);
    const embeddings = new Map(all.map(({ embeddings, memory }) => [JSON.stringify(embeddings), memory && embeddings]));
    for (const profile of embeddings.values()) if (profile) await this.worker.call("prepareEmbeddings", profile);
    const kinds = new Map<string, CloneSpec["sandbox"]["kind"]>();
    const { path } = spec.workspace;
    const hasInstalled = path !== null && INSTALLED.some((name) => existsSync(join(path, name)));
    const pinned = new Map<CloneSpec, CloneSpec>();
    for (const clone of all) {
      const { sandbox } = clone;
      const isOwnToolsFirst = (hasInstalled || Boolean(clone.agent)) && clone.setup.length === 0;
      const id = JSON.stringify({ ...sandbox, env: null, isOwnToolsFirst });
      const kind = kinds.get(id) ?? (await this.chooseKind(sandbox, isOwnToolsFirst));
      kinds.set(id, kind);
      pinned.set(clone, { ...clone, sandbox: { ...sandbox, kind } });
    }
    const pin = (clone: CloneSpec) => pinned.get(clone) ?? clone;
    const groups = spec.groups?.map((group) => ({ ...group, patterns: group.patterns?.map(pin) }));
    const needsTokens = !arePaid && isOnDefaultDollars(spec, spec.limits);
    const limits = needsTokens ? { ...spec.limits, usd: null, tokens: DEFAULT_BUDGET.tokens } : spec.limits;
    return { ...spec, model, limits, clones: spec.clones.map(pin), groups };
  }

  /** Connects both to the broker, and returns the name by which the supervisor knows them. */
  async serve(connection: Connection): Promise<string> {
    const { context } = this;
    const settings = { connection, name: this.name, pool: false, slots: null, labels: [], accepts: ALL_PERMISSIONS };
    const guarded = { secrets: secretsIn(context.env, this.keyNames), hidden: context.secretFiles };
    await Promise.all([this.worker.call("serve", settings), this.runner.call("serve", { ...settings, ...guarded })]);
    return this.name;
  }

  async stop(): Promise<void> {
    await Promise.all([this.worker.stop(), this.runner.stop()]);
  }

  /** A sandbox is lent this machine's program, unless it has an image or a setup that may bring its own. */
  private async checkAgents(clones: CloneSpec[], usual: ModelProfile | null): Promise<void> {
    const requests = clones.flatMap(({ agent, model, sandbox, setup }) =>
      agent ? { agent, model: model ?? usual, isLent: sandbox.image === null && setup.length === 0 } : [],
    );
    for (const request of new Map(requests.map((each) => [JSON.stringify(each), each])).values())
      await this.worker.call("checkAgent", request);
  }

  /** Dependencies and agents that were installed with this machine's tools need those tools, which only bwrap has. */
  private async chooseKind(sandbox: SandboxSpec, isOwnToolsFirst: boolean) {
    const own = { ...sandbox, kind: "bwrap" as const };
    const needsBridge = sandbox.network === "host" && sandbox.ports.length > 0;
    const isSuitable = isOwnToolsFirst && sandbox.kind === "auto" && !needsBridge && !whyUnenforced(own);
    const kind = isSuitable ? await this.runner.call("prepare", own).catch(() => null) : null;
    return kind ?? this.runner.call("prepare", sandbox);
  }

  /** Returns the swarm's model, as the worker's environment decides it, and whether all have a price above zero. */
  private async checkModels(spec: SwarmSpec): Promise<{ model: ModelProfile | null; arePaid: boolean }> {
    const resolved = new Memo<ReturnType<WorkerControl["resolve"]>>();
    let pinned = spec.model;
    let arePaid = true;
    for (const clone of clonesAndPatterns(spec)) {
      const priced = hasUserDollarLimit(spec, spec.limits) || Boolean(clone.limits.usd);
      const resolve = (model: ModelProfile | null) =>
        resolved.get(JSON.stringify([model, priced]), () => this.worker.call("resolve", { model, priced }));
      const all = await Promise.all(modelsOf(clone, spec.model).map(resolve));
      const [found = null] = all;
      arePaid &&= all.every((model) => model?.isPaid !== false);
      if (clone.model === null && all.length > 0) pinned = found?.profile ?? spec.model;
      if (found === null && needsModel(clone)) {
        throw new RoslinError("no_model", `${clone.name} needs a model, and none is configured. ${HOW_TO_SET_A_MODEL}`);
      }
    }
    return { model: pinned, arePaid };
  }
}
