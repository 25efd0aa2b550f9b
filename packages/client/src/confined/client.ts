import { statSync } from "node:fs";
import { join } from "node:path";
import { Redactor } from "@roslin/base";
import { type Goal, notifyOfEnvironment } from "@roslin/goal-file";
import type { SwarmSummary, Target } from "@roslin/protocol";
import { NOTIFY_VARIABLE, secretsIn } from "@roslin/system";
import { startSwarm } from "../run/start.ts";
import type { SharedSession } from "../shared-session.ts";
import type { SwarmHandle } from "../swarm.ts";
import { Boundary } from "./boundary.ts";
import { type ConfinedGoal, type ConfinedOptions, GoalJudge } from "./goals.ts";
import type { Policy } from "./policy.ts";
import { ConfinedSwarm } from "./swarm.ts";
import { FolderSwarms } from "./swarms.ts";

/** A goal that the policy allows. */
export interface AcceptedGoal extends Goal {
  /** Starts it in the background. */
  start(name: string): Promise<void>;
}

/**
 * Roslin as another agent may use it. That agent may be confused, or may obey a text that it has read. So it is kept to
 * one folder and to sandboxes, except as `policy` allows.
 */
export class ConfinedClient {
  /** Masks the secrets of the environment. */
  readonly redactor: Redactor;
  readonly folder: string;
  private readonly boundary: Boundary;
  private readonly goals: GoalJudge;
  private readonly swarms: FolderSwarms;

  /** It changes the context of `shared`, which must not serve the user too. */
  constructor(
    private readonly shared: SharedSession,
    readonly policy: Policy,
    private readonly handleOf: (target: Target) => SwarmHandle,
  ) {
    const { context } = shared;
    this.redactor = new Redactor(secretsIn(context.env));
    this.boundary = new Boundary(context, policy);
    this.folder = this.boundary.root;
    this.goals = new GoalJudge(context, policy, this.boundary);
    this.swarms = new FolderSwarms(policy, this.boundary);
    if (!policy.has("host") && notifyOfEnvironment(context)?.some((target) => "command" in target)) {
      shared.warn(`${NOTIFY_VARIABLE} is ignored: its command would run outside a sandbox. --accept host allows that.`);
      context.env = { ...context.env, [NOTIFY_VARIABLE]: undefined };
    }
  }

  /** Throws unless the goal is valid, and the policy allows all that it asks for. It starts nothing. */
  async accept(given: ConfinedGoal, options: ConfinedOptions): Promise<AcceptedGoal> {
    const { shared, goals, swarms, policy } = this;
    this.hideDotenv();
    const goal = await goals.read(given, options);
    const launch = async (name: string) => {
      policy.require(await goals.needsOf(goal.spec));
      await (await startSwarm(shared, goal, { name })).detach();
    };
    const start = (name: string) =>
      shared.use((session) => swarms.whileApart(session, name, goal.spec.workspace, () => launch(name)));
    return { ...goal, start };
  }

  list(): Promise<SwarmSummary[]> {
    return this.shared.use((session) => this.swarms.list(session));
  }

  /** The result holds the swarm's state as it is now, so it serves one call. */
  open({ swarm: typed, clone }: Target): Promise<ConfinedSwarm> {
    const { policy, goals, swarms } = this;
    this.hideDotenv();
    return this.shared.use(async (session) => {
      const found = await session.find({ swarm: await swarms.nameOf(session, typed), clone });
      const handle = this.handleOf({ swarm: found.swarm, clone: found.clone ?? undefined });
      return new ConfinedSwarm({ policy, goals, swarms }, session, handle, found);
    });
  }

  close(): Promise<void> {
    return this.shared.close();
  }

  /** This client lives for hours, and the user may write a `.env` meanwhile. */
  private hideDotenv(): void {
    const { cwd, secretFiles } = this.shared.context;
    const file = join(cwd, ".env");
    if (!secretFiles.includes(file) && statSync(file, { throwIfNoEntry: false })?.isFile()) secretFiles.push(file);
  }
}
