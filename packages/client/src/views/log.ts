import type { Session } from "@roslin/daemon";
import type { LogLine, Target } from "@roslin/protocol";
import { isAtRest } from "@roslin/state";
import { stateUnlessDamaged } from "../ledger.ts";

/** A clone's log, or a whole swarm's, without the `words` lines that only stream a reply. */
export async function openLog(session: Session, target: Target) {
  const { swarm, key, clone } = await session.call("find", target);
  const log = session.bus.log(swarm, clone);
  return {
    /** The names of the clones that it covers. */
    clones: async () =>
      clone === null ? [...((await stateUnlessDamaged(session, key))?.clones.keys() ?? [])] : [clone],

    /** The lines so far. */
    async *read(): AsyncGenerator<LogLine> {
      for await (const line of log.read()) if (line.type !== "words") yield line;
    },

    /** Goes on from where `read` stopped, until the swarm or the clone ends or pauses. */
    async follow(onLine: (line: LogLine) => void, signal: AbortSignal): Promise<void> {
      const onAny = (line: LogLine) => line.type !== "words" && onLine(line);
      await session.follow(log, key, (state) => isAtRest(state, clone), onAny, signal);
    },
  };
}
