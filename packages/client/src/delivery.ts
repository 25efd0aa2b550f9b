import { RoslinError, toFailure } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import { isFromUser, type Receipt } from "@roslin/protocol";
import { type CloneState, cloneOf, type SwarmState } from "@roslin/state";

/**
 * Waits until the models of `clones` have all that users have told them so far, or cannot get it. Returns the clones
 * that lack it.
 */
export async function waitForDelivery(session: Session, swarm: string, clones: string[]): Promise<string[]> {
  const { key, state: before } = await session.find({ swarm });
  const told = new Map(clones.map((name) => [name, cloneOf(before, name).mail.findLastIndex(isFromUser) + 1]));
  const lacks = ({ heard, spec }: CloneState) => heard < (told.get(spec.name) ?? 0);
  const cannotReceive = ({ outcome, cursor, spec, held, release }: CloneState) =>
    held || release?.type === "paused" || (outcome !== null && cursor >= (told.get(spec.name) ?? 0));
  const lacking = (state: SwarmState) => clones.map((name) => cloneOf(state, name)).filter(lacks);
  const after = await session.stateWhen(
    key,
    (state) => state.rested || state.stalled || lacking(state).every(cannotReceive),
  );
  return lacking(after).map(({ spec }) => spec.name);
}

/**
 * Turns the supervisor's receipt into what the user is told. `wake` starts the swarm if it has to be started for the
 * new work, and says whether it did.
 */
export async function toDelivery<T extends Receipt>({ needsHost: _, ...receipt }: T, wake: Promise<boolean>) {
  const woke = await wake.catch((error) => {
    const { code, message } = toFailure(error);
    const fix = `Fix that, and then: roslin resume ${receipt.swarm}`;
    throw new RoslinError(code, `That is stored, but ${receipt.swarm} could not be started. ${message}\n${fix}`, {
      cause: error,
    });
  });
  return { ...receipt, woke, resume: woke ? null : receipt.resume };
}
