import { aborted, hasCode } from "@roslin/base";
import type { Model } from "@roslin/models";
import { type ModelProblem, type ModelProfile, type ModelResult, modelChain } from "@roslin/protocol";
import type { Endpoints } from "../endpoints.ts";
import { type Advice, Consultation } from "./consultation.ts";
import type { Desk } from "./desk.ts";
import type { Errand } from "./errand.ts";

/** How long a model that is out is passed over for its fallback. */
const REST_MS = 60_000;

/** Answers the requests of one life of one clone, with the first of its models that can. */
export class Thinker {
  private attempts = 0;
  private readonly consultations = new Map<Model, Consultation>();
  private readonly told = new Set<string>();

  constructor(
    private readonly desk: Desk,
    private readonly endpoints: Endpoints,
  ) {}

  async think(errand: Errand): Promise<ModelResult> {
    const { model, spec } = this.desk.assignment;
    const chain = [...(!errand.turn && spec.utilityModel ? [spec.utilityModel] : []), ...modelChain(model, spec)];
    for (let at = 0; ; at++) {
      const hasFallback = at + 1 < chain.length;
      const advice = await this.consult(chain[at] ?? null, errand, hasFallback);
      if (advice === null) continue;
      if (advice.type !== "unusable") return advice;
      if (!hasFallback) return this.giveUp(advice, errand.signal);
      if (this.told.has(advice.reason)) continue;
      this.told.add(advice.reason);
      this.desk.log({ type: "notice", level: "warn", msg: `${advice.reason}. Going on with the next model` });
    }
  }

  /** Null passes over a model that is resting. */
  private async consult(profile: ModelProfile | null, errand: Errand, hasFallback: boolean): Promise<Advice | null> {
    const { desk } = this;
    let model: Model | null;
    try {
      model = await this.endpoints.resolve(profile, desk.assignment.priced);
    } catch (error) {
      if (!hasCode(error, "setup")) throw error;
      // The models of the goal file were tried at the start. This one was a superior's choice, so tell it.
      if (desk.assignment.superior !== null && !hasFallback) return { type: "failed", reason: error.message };
      return { type: "unusable", cause: "setup", reason: error.message };
    }
    if (!model) return { type: "unusable", cause: "setup", reason: "no model is configured" };
    if (hasFallback && Date.now() < model.restsUntilMs) return null;

    const newId = () => `${desk.assignment.clone}/${desk.assignment.epoch}/${++this.attempts}`;
    const consultation = this.consultations.get(model) ?? new Consultation(desk, model, newId);
    this.consultations.set(model, consultation);
    const advice = await consultation.ask(errand, hasFallback);
    if (advice.type === "unusable" && advice.cause === "outage") model.restsUntilMs = Date.now() + REST_MS;
    return advice;
  }

  /** Every clone would meet a wrong key or id, so that stops the swarm, once. An optional clone's trouble is its own. */
  private async giveUp({ cause, reason }: ModelProblem, signal: AbortSignal): Promise<ModelResult> {
    const { assignment, supervisor, log } = this.desk;
    if (cause === "outage" || assignment.spec.optional) return { type: "paused", pause: { reason } };
    const { key, clone, epoch } = assignment;
    if (await supervisor("suspend", { key, clone, epoch, reason }))
      log({ type: "paused", level: "error", msg: reason });
    await aborted(signal);
    throw signal.reason;
  }
}
