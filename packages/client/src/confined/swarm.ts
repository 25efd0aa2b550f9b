import { type Redactor, RoslinError } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import type { QuestionView, SwarmSpec, SwarmView } from "@roslin/protocol";
import {
  isAtRest,
  narrowView,
  openQuestions,
  type ReachedLimit,
  reachedLimit,
  receiversOf,
  resultOwner,
  type SwarmState,
  viewSwarm,
} from "@roslin/state";
import { readSubscription } from "@roslin/system";
import type { PullOptions } from "../api/files.ts";
import type { ResumeOptions } from "../api/options.ts";
import { PullHistory } from "../files/pull-history.ts";
import { Secrets } from "../secrets.ts";
import type { SwarmHandle } from "../swarm.ts";
import { resultsTable } from "../views/results.ts";
import type { GoalJudge } from "./goals.ts";
import { needsOfNotify } from "./needs.ts";
import type { Need, Policy } from "./policy.ts";
import type { FolderSwarms } from "./swarms.ts";

export interface SwarmReport {
  view: SwarmView;
  /** The clone whose result is the target's: the one that was named, or else the lead or the only clone. */
  resultOwner: string | null;
  /** Its clones' work is in copies, and is in no folder or branch yet. */
  needsPull: boolean;
  /** The pattern of the branch that gets its results. */
  branch: string | null;
  /** The limit that has paused the swarm. */
  limit: ReachedLimit | null;
}

interface Found {
  key: string;
  clone: string | null;
  state: SwarmState;
}

/** What another agent can do to a swarm of its folder, or to one clone. It may read any, and change those that it could have started. */
export class ConfinedSwarm {
  /** Masks the secrets of the environment and of this swarm. */
  readonly redactor: Redactor;

  constructor(
    private readonly rules: { policy: Policy; goals: GoalJudge; swarms: FolderSwarms },
    private readonly session: Session,
    private readonly handle: SwarmHandle,
    private readonly found: Found,
  ) {
    this.redactor = Secrets.of(found.state, session.context.env).redactor;
  }

  get name(): string {
    return this.handle.name;
  }

  /** The swarm as it was when it was opened. */
  report(): SwarmReport {
    return this.reportOf(this.found.state);
  }

  /** Waits until the target ends, pauses or has only a message to wait for, a question `isNews`, or `signal` aborts. */
  async wait(isNews: (question: QuestionView) => boolean, signal: AbortSignal): Promise<SwarmReport> {
    const { key, clone } = this.found;
    const isOver = (state: SwarmState) => {
      const questions = openQuestions(state);
      const isIdle = state.stalled && questions.length === 0;
      return (
        isAtRest(state, clone) ||
        isIdle ||
        questions.some((each) => (clone ?? each.clone) === each.clone && isNews(each))
      );
    };
    return this.reportOf(await this.session.stateWhen(key, isOver, signal));
  }

  log() {
    return this.handle.log();
  }

  /** The rows of the whole swarm, or of one list or stage. */
  results(group: string | undefined) {
    return resultsTable(this.found.state, group, this.redactor);
  }

  diff(at: number | undefined) {
    return this.handle.diff({ at });
  }

  /** An instruction would withdraw a pending approval, so that the user would never see it. */
  tell(text: string, now: boolean | undefined) {
    const { state, clone } = this.found;
    const receivers = clone === null ? receiversOf(state).map(({ spec }) => spec.name) : [clone];
    const pending = openQuestions(state).find((each) => each.kind === "approval" && receivers.includes(each.clone));
    if (pending)
      this.rules.policy.require(
        [["approve", `An instruction to ${pending.clone}, which waits for the user's approval,`]],
        "Wait for the user, or refuse the request with `deny`",
      );
    return this.steer(() => this.handle.tell(text, { now }));
  }

  answer(text: string, question: number | undefined) {
    return this.steer(() => this.handle.answer(text, { question }));
  }

  deny(feedback: string | undefined, question: number | undefined) {
    return this.steer(() => this.handle.deny(feedback, { question }));
  }

  approve(options: { question: number; next?: number; always?: boolean }) {
    this.rules.policy.require([["approve", "Approving a request"]], "Ask the user to approve it");
    return this.steer(() => this.handle.approve(options));
  }

  resume({ failed, limits, sample }: Pick<ResumeOptions, "failed" | "limits" | "sample">): Promise<void> {
    return this.steer(async () => void (await this.handle.resume({ failed, limits, sample, detach: true })));
  }

  pull({ branch, keepMine }: Omit<PullOptions, "to">) {
    if (this.found.state.spec.workspace.path === null)
      throw new RoslinError("bad_input", `${this.name} was not run from a folder, so only the user can pull it.`);
    return this.apart(() => this.handle.pull({ branch, keepMine }));
  }

  async pause(): Promise<void> {
    this.requireHalt();
    await this.handle.pause("an agent paused it");
  }

  async stop() {
    this.requireHalt();
    return this.handle.stop();
  }

  /** Gives the swarm work, which may wake it. Approvals that the user gave in advance were not meant for that work. */
  private steer<T>(work: () => Promise<T>): Promise<T> {
    const trusted = [...this.found.state.clones.values()].filter(({ approvalsAhead }) => approvalsAhead > 0);
    const needs = trusted.map(({ spec }): Need => ["approve", `${spec.name}, which the user has approved in advance,`]);
    // One that is running is not opened again, and the user may have started another beside it.
    return this.found.state.rested || this.found.state.pause
      ? this.apart(work, needs)
      : this.requireControl(needs).then(work);
  }

  private apart<T>(work: () => Promise<T>, more: Need[] = []): Promise<T> {
    const { workspace } = this.found.state.spec;
    return this.rules.swarms.whileApart(this.session, this.name, workspace, () => this.requireControl(more).then(work));
  }

  private async requireControl(more: Need[]): Promise<void> {
    this.require([...(await this.rules.goals.needsOf(this.wholeSpec())), ...more]);
  }

  /** It leaves out the state of the files, or a clone could make its swarm one that cannot be stopped. */
  private requireHalt(): void {
    this.require(this.rules.goals.needsOfKeys(this.wholeSpec()));
  }

  private require(needs: Need[]): void {
    // A URL that is stored was the user's choice, or has been accepted.
    const { targets = [] } = readSubscription(this.session.context.home, this.found.key) ?? {};
    const all = [...needs, ...needsOfNotify(targets.filter((target) => "command" in target))];
    this.rules.policy.require(all, `So you can read ${this.name}, but not change it`);
  }

  /** The clones' own specs count too: a changed goal file leaves some as they were. */
  private wholeSpec(): SwarmSpec {
    const { spec, clones } = this.found.state;
    return { ...spec, clones: [...spec.clones, ...[...clones.values()].map((clone) => clone.spec)] };
  }

  private reportOf(state: SwarmState): SwarmReport {
    const { key, clone } = this.found;
    return {
      view: narrowView(viewSwarm(state, Date.now()), clone),
      resultOwner: clone ?? resultOwner(state) ?? null,
      needsPull:
        state.spec.workspace.origin !== null &&
        new PullHistory(this.session.context.home, key).hasUnpulledResults(state),
      branch: state.spec.workspace.branch ?? null,
      limit: reachedLimit(state.pause),
    };
  }
}
