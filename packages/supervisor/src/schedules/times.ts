import { messageOf, RoslinError } from "@roslin/base";
import type { ScheduleSpec } from "@roslin/protocol";
import { Cron } from "croner";

/** A clock that goes back by less than this has been adjusted. One that goes back by more was wrong before. */
const LONGEST_SETBACK_MS = 7 * 86_400_000;

type Times = Pick<ScheduleSpec, "cron" | "timezone">;

/** The first of its times after `ms`. A time that the end of summer time repeats counts once, and one that its start skips is not lost. */
function nextAfter({ cron, timezone }: Times, ms: number): number | null {
  return new Cron(cron, { timezone }).nextRun(new Date(ms))?.getTime() ?? null;
}

/**
 * The time at which a schedule is next due, given that all its times up to `doneMs` have had their run. It is the first
 * that was missed, however many were. A clock that is set back repeats none.
 */
export function nextDue(times: Times, doneMs: number, nowMs: number): number | null {
  return nextAfter(times, doneMs - nowMs > LONGEST_SETBACK_MS ? nowMs - 60_000 : doneMs);
}

export function requireValidTimes(times: Times, nowMs: number): void {
  const refuse = (message: string) => new RoslinError("bad_input", message);
  try {
    new Intl.DateTimeFormat("en", { timeZone: times.timezone });
  } catch {
    throw refuse(`--timezone: "${times.timezone}" is not a time zone. Give a name such as Europe/Berlin or UTC.`);
  }
  const example = 'Give minute, hour, day, month and weekday, in quotes, as in "30 2 * * 1-5"';
  let next: number | null;
  try {
    next = times.cron.includes(":") ? null : nextAfter(times, nowMs);
  } catch (error) {
    const why = messageOf(error).replace(/^CronPattern: |\.$/g, "");
    throw refuse(`--cron: ${why}. ${example}.`);
  }
  if (next === null) throw refuse(`--cron: "${times.cron}" names no time in the future. ${example}.`);
}
