import { RoslinError, tokensInText } from "@roslin/base";
import type { MeteredEmbedder } from "@roslin/models";
import { type Embedder, NOTHING_SPENT } from "@roslin/protocol";
import { unpriced } from "../endpoints.ts";
import type { ModelContext } from "./context.ts";

/** Memories can be ranked without their vectors, so a request waits no longer than this for its turn. */
const MAX_WAIT_MS = 30_000;

/** An embedder whose requests are reserved and settled as a turn's are. */
export function metered({ budget, assignment }: ModelContext, embedder: MeteredEmbedder): Embedder {
  const { name, meter } = embedder;
  if (!meter) return embedder;
  if (assignment.priced && meter.charge(0, true).unpriced) throw unpriced(name);
  return {
    name,
    async embed(texts) {
      const estimate = texts.reduce((sum, text) => sum + tokensInText(text), 0);
      const most = meter.charge(estimate, true);
      const quote = { most, least: most, minOutput: 0 };
      const signal = AbortSignal.timeout(MAX_WAIT_MS);
      const reservation = await budget.reserve({ name, gate: meter.gate }, quote, null, signal);
      if (reservation.type !== "granted") {
        const why = reservation.type === "refused" ? reservation.pause.reason : reservation.reason;
        throw new RoslinError("unavailable", `${name} was not asked for embeddings: ${why}`);
      }
      let spent = most;
      const onCounted = (tokens: number) => {
        spent = meter.charge(tokens, false);
      };
      const vectors = await embedder.embed(texts, onCounted).catch(async (error) => {
        await budget.settle(reservation, spent === most ? NOTHING_SPENT : spent);
        throw error;
      });
      await budget.settle(reservation, spent, { type: "answered" });
      return vectors;
    },
  };
}
