import type { JournalEvent } from "@roslin/protocol";
import type { Loop } from "@roslin/state";
import { NO_MODEL } from "./begin.ts";
import { type Clone, end, leave, pauseClone, warn } from "./clone.ts";
import { takeMail } from "./mail.ts";
import { reportUnrecorded } from "./power-cut.ts";

const LOOPS: Record<Loop["kind"], (times: number) => string> = {
  same: (times) => `has done the same thing ${times} times, to the same effect`,
  alike: (times) => `has made the same calls ${times} times`,
  chatter: (times) => `has sent one clone ${times} messages with no work between them`,
};

/** Has the driver take the next step, unless there is mail or a warning to record first. */
export async function think(clone: Clone): Promise<JournalEvent> {
  const { state } = clone.journal;
  const first = (await takeMail(clone, clone.mailbox.known(state.cursor))) ?? checkForLoop(clone);
  if (first) return first;
  if (!clone.model) {
    // A message has reopened a clone that cannot read it, so its outcome stands.
    if (clone.assignment.reopening === "mail" && state.lastOutcome) return end(clone, state.lastOutcome);
    return leave(clone, { type: "paused", pause: { reason: NO_MODEL } });
  }

  return (await reportUnrecorded(clone)) ?? clone.driver.step(clone, clone.model);
}

/** A clone that repeats itself is warned half-way to its limit, and paused there. */
function checkForLoop(clone: Clone): JournalEvent | null {
  const { loops } = clone.journal.state;
  const { kind, times, severity } = loops.worst(clone.assignment.limits.repeats ?? Infinity);
  const isWarned = loops.warned.has(kind);
  if (severity >= 1 && isWarned) {
    return pauseClone(clone, {
      reason: `it is stuck: it ${LOOPS[kind](times)}. \`roslin tell\` it what to do, then resume`,
    });
  }
  if (severity < 0.5 || times < 2 || isWarned) return null;
  warn(clone, `it may be stuck: it ${LOOPS[kind](times)}`);
  return { type: "warned", loop: kind, text: clone.prompts.render(`turns#stuck-${kind}`, { times }) };
}
