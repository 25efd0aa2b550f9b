import { listNames } from "@roslin/base";
import { type JournalEvent, textOf } from "@roslin/protocol";
import { type Clone, done, leave } from "./clone.ts";
import { hasUnseenMessage, readMail } from "./mail.ts";

/** A clone that waits for longer than this gives up its process, unless its driver has a reason to keep it. */
const PARK_AFTER_MS = 1000;

/** Waits a moment for mail, and otherwise parks. The supervisor runs the clone again for mail, or at `wakeAtMs`. */
export async function waitOrPark(clone: Clone, wakeAtMs: number | null): Promise<JournalEvent> {
  const leftMs = (wakeAtMs ?? Infinity) - clone.now();
  const parkAfterMs = clone.driver.parkAfterMs?.(clone.journal.state) ?? PARK_AFTER_MS;
  const mail = await readMail(clone, Math.min(parkAfterMs, leftMs));
  if (mail) return mail;
  if (leftMs <= parkAfterMs) return { type: "read", cursor: clone.journal.state.cursor, notes: [] };
  return leave(clone, { type: "parked", wakeAtMs });
}

/** Ends a chat's turn. The clone goes on at once only if it has news that the model has not seen. */
export async function endTurn(clone: Clone, text: string | null): Promise<JournalEvent> {
  const { notes, messages } = clone.journal.state;
  // The model is not reminded twice in a row, since it may be passing the question on to the user.
  const owed = await owedAnswers(clone);
  if (owed && !messages.slice(-2, -1).some((message) => textOf(message).includes(owed))) return done(owed);
  const hasNews = notes.some(({ kind }) => kind !== "remark") || hasUnseenMessage(clone);
  return done(text, { kind: hasNews ? "plain" : "turn_ended" });
}

export async function awaitMail(clone: Clone): Promise<JournalEvent> {
  const mail = await readMail(clone);
  if (mail) return mail;
  clone.log({ type: "listening", msg: "waiting for a message" });
  return waitOrPark(clone, null);
}

/** A reminder for a clone that is about to wait, or end, while others wait for its answer. */
export async function owedAnswers(clone: Clone): Promise<string | null> {
  const askers = clone.model && clone.journal.state.wasAsked ? await clone.swarm("askers", null) : [];
  return askers.length === 0 ? null : clone.prompts.render("questions#owed", { askers: listNames(askers) });
}
