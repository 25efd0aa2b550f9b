import type { Mail } from "@roslin/protocol";
import type { Clone } from "./clone.ts";

/** An ordinary message waits this long for a command to end, before the command is turned into a job. */
const GRACE_MS = 2000;

/** Urgent mail cancels the reply under way, and the calls that have not begun. */
export function isUrgent(mail: Mail): boolean {
  return mail.type === "hush" || (mail.type === "message" && mail.now === true);
}

/** Whether urgent mail has come since the model chose the calls that it is making. */
export function isSuperseded({ mailbox, journal: { state } }: Clone): boolean {
  return state.tasks[0]?.type === "call" && mailbox.known(state.seen).some(({ mail }) => isUrgent(mail));
}

interface MailWatch {
  cursor: number;
  matters(mail: Mail): boolean;
  /** When mail that did not matter is looked at again. */
  againAtMs?: number;
  /** Default: the worker cancels what it is doing for the clone. */
  interrupt?(mail: Mail): Promise<unknown>;
}

/** Waits for `work`, and interrupts it if mail that matters arrives first. */
export async function watchMailDuring<T>(clone: Clone, watch: MailWatch, work: Promise<T>): Promise<T> {
  const { cursor, matters, againAtMs, interrupt = () => clone.worker("cancel", null) } = watch;
  let interruption: Promise<unknown> | undefined;
  const onMail = (mail: Mail) => {
    interruption = interrupt(mail);
    interruption.catch(() => {});
  };
  const result = await work.finally(clone.mailbox.watch(cursor, matters, onMail, againAtMs));
  await interruption;
  return result;
}

/** Waits for work that the worker does, and cancels it if the user stops the turn. */
export function cancelOnStop<T>(clone: Clone, work: Promise<T>): Promise<T> {
  return watchMailDuring(clone, { cursor: clone.journal.state.seen, matters: ({ type }) => type === "hush" }, work);
}

/**
 * Waits for the sandbox's effect `id`, but stops waiting when someone needs the model. The command then runs on as a
 * job, unless the user has stopped the turn, which kills it.
 */
export function interruptOnMail<T>(clone: Clone, id: string, wait: Promise<T>): Promise<T> {
  const graceEndsMs = clone.now() + GRACE_MS;
  const isPressing = (mail: Mail) =>
    mail.type === "question" || (mail.type === "message" && [null, clone.assignment.superior].includes(mail.from));
  const matters = (mail: Mail) => isUrgent(mail) || (isPressing(mail) && clone.now() >= graceEndsMs);
  const interrupt = (mail: Mail) => clone.sandbox("interrupt", { id, kill: mail.type === "hush" });
  return watchMailDuring(clone, { cursor: clone.journal.state.seen, matters, againAtMs: graceEndsMs, interrupt }, wait);
}
