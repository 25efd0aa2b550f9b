import { addSpending, type LedgerRecord, modelChain, modelName, NOTHING_SPENT, type Spending } from "@roslin/protocol";
import { applyToLedger, cloneOf, type SwarmState } from "@roslin/state";
import type { StepMetrics } from "../api/trajectory.ts";

/** What one clone's model requests cost. */
export interface CloneUsage {
  /** By the number of the step. `model` is absent if a fallback may have answered. */
  steps: Map<number, { spent: Spending; model: string | undefined }>;
  /** The requests that made no step. */
  other: Spending;
}

export function noUsage(): CloneUsage {
  return { steps: new Map(), other: NOTHING_SPENT };
}

/** Replays a ledger, because a step's model is the one that its clone had at that time. */
export function usageIn(records: LedgerRecord[]): Map<string, CloneUsage> {
  const all = new Map<string, CloneUsage>();
  let swarm: SwarmState | null = null;
  for (const record of structuredClone(records)) {
    const name = "reservation" in record && swarm?.reservations.get(record.reservation)?.clone;
    if (swarm && name) {
      const usage = all.get(name) ?? noUsage();
      all.set(name, usage);
      const { spec } = cloneOf(swarm, name);
      const [profile, ...fallbacks] = modelChain(spec.model ?? swarm.spec.model, spec);
      const model = profile && fallbacks.length === 0 ? modelName(profile) : undefined;
      for (const { step, spent } of record.type === "drawn" ? record.draws : [record]) {
        // A reply that a crash kept out of the journal is asked for again, so a step's last one counts.
        const unused = step === null ? spent : usage.steps.get(step)?.spent;
        if (unused) usage.other = addSpending(usage.other, unused);
        if (step !== null) usage.steps.set(step, { spent, model });
      }
    }
    swarm = applyToLedger(swarm, record);
  }
  return all;
}

export function toMetrics({ tokens, usd, unpriced, estimated }: Spending): StepMetrics {
  return {
    prompt_tokens: tokens.input,
    completion_tokens: tokens.output,
    cached_tokens: tokens.cached,
    ...(!unpriced && { cost_usd: usd }),
    ...(estimated && { extra: { estimated } }),
  };
}
