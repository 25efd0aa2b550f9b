import type { Mail } from "@roslin/protocol";
import type { Clone } from "./clone.ts";

/** A command that ends within this long is not made a job for the sake of an ordinary message. */
const GRACE_MS = 2000;

/** Mail for which the reply under way is cut, and calls that have not begun are dropped. */
export function isUrgent(mail: Mail): boolean {
  return mail.type === "hush" || (mail.type === "message" && mail.now === true);
}

/** Whether urgent mail has come since the model chose the calls that it is making. */
export function isOvertaken({ mailbox, journal: { state } }: Clone): boolean {
  return state.tasks[0]?.type === "call" && mailbox.known(state.seen).some(({ mail }) => isUrgent(mail));
}

/** Runs `work`, and calls `interrupt` if mail past `cursor` that `matters` comes before it is over. */
export async function listeningFor<T>(
  clone: Clone,
  cursor: number,
  matters: (mail: Mail) => boolean,
  interrupt: (mail: Mail) => Promise<unknown>,
  work: Promise<T>,
): Promise<T> {
  let interruption: Promise<unknown> | undefined;
  const stop = clone.mailbox.watch(cursor, matters, (mail) => {
    interruption = interrupt(mail);
    interruption.catch(() => {});
  });
  const result = await work.finally(stop);
  await interruption;
  return result;
}

/** Waits for work that the worker does, and has it given up if a person stops the turn. */
export function unlessHushed<T>(clone: Clone, work: Promise<T>): Promise<T> {
  const cut = () => clone.equipment("cut", null);
  return listeningFor(clone, clone.journal.state.seen, ({ type }) => type === "hush", cut, work);
}

/** Waits for the sandbox's effect `id`, but not while someone is waiting for the model. Only a hush kills a command. */
export function hurriedByMail<T>(clone: Clone, id: string, wait: Promise<T>): Promise<T> {
  const graceEndsMs = clone.now() + GRACE_MS;
  const isPressing = (mail: Mail) =>
    mail.type === "question" || (mail.type === "message" && [null, clone.brief.superior].includes(mail.from));
  const matters = (mail: Mail) => isUrgent(mail) || (isPressing(mail) && clone.now() >= graceEndsMs);
  const hurry = (mail: Mail) => clone.sandbox("hurry", { id, kill: mail.type === "hush" });
  return listeningFor(clone, clone.journal.state.seen, matters, hurry, wait);
}
