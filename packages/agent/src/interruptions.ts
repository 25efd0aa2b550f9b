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

interface Watch {
  cursor: number;
  matters(mail: Mail): boolean;
  /** When mail that did not matter is looked at again. */
  againAtMs?: number;
  /** Default: the worker gives up what it is doing for the clone. */
  interrupt?(mail: Mail): Promise<unknown>;
}

/** Runs `work`, and interrupts it if mail past the cursor that matters comes before it is over. */
export async function listeningFor<T>(clone: Clone, watch: Watch, work: Promise<T>): Promise<T> {
  const { cursor, matters, againAtMs, interrupt = () => clone.equipment("cut", null) } = watch;
  let interruption: Promise<unknown> | undefined;
  const onMail = (mail: Mail) => {
    interruption = interrupt(mail);
    interruption.catch(() => {});
  };
  const result = await work.finally(clone.mailbox.watch(cursor, matters, onMail, againAtMs));
  await interruption;
  return result;
}

/** Waits for work that the worker does, and has it given up if a person stops the turn. */
export function unlessHushed<T>(clone: Clone, work: Promise<T>): Promise<T> {
  return listeningFor(clone, { cursor: clone.journal.state.seen, matters: ({ type }) => type === "hush" }, work);
}

/** Waits for the sandbox's effect `id`, but not while someone is waiting for the model. Only a hush kills a command. */
export function hurriedByMail<T>(clone: Clone, id: string, wait: Promise<T>): Promise<T> {
  const graceEndsMs = clone.now() + GRACE_MS;
  const isPressing = (mail: Mail) =>
    mail.type === "question" || (mail.type === "message" && [null, clone.assignment.superior].includes(mail.from));
  const matters = (mail: Mail) => isUrgent(mail) || (isPressing(mail) && clone.now() >= graceEndsMs);
  const interrupt = (mail: Mail) => clone.sandbox("interrupt", { id, kill: mail.type === "hush" });
  return listeningFor(clone, { cursor: clone.journal.state.seen, matters, againAtMs: graceEndsMs, interrupt }, wait);
}
