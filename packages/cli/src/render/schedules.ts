import { oneLine, type ScheduleView, sanitize } from "@roslin/client";
import type { Colors } from "../console.ts";
import { paint } from "./swarm.ts";
import { table } from "./table.ts";

export function describeSchedules(schedules: ScheduleView[], colors: Colors): string[] {
  if (schedules.length === 0)
    return ['There are no schedules. `roslin schedule add FILE --cron "30 2 * * *"` adds one.'];
  const rows = schedules.map(({ name, cron, timezone, next, last }) => [
    name,
    sanitize(`${cron} (${timezone})`),
    next === null ? "never" : `${inZone(next, timezone)}${Date.parse(next) < Date.now() ? ", overdue" : ""}`,
    last ? `${paint(last.status, colors)} ${last.swarm ?? inZone(last.started, timezone)}` : "-",
  ]);
  const remarks = schedules.flatMap(({ name, last, blocked }) => [
    ...(last?.reason
      ? [`${name}: its last run ${last.swarm ? `is ${last.status}` : "could not start"}: ${oneLine(last.reason, 400)}`]
      : []),
    ...(blocked ? [`${name}: ${blocked}.`] : []),
  ]);
  const head = ["SCHEDULE", "CRON", "NEXT", "LAST RUN"].map((title) => colors.dim(title));
  return [...table([head, ...rows]), ...(remarks.length > 0 ? ["", ...remarks.map(sanitize)] : [])];
}

export function describeAdded({ name, next, timezone, stored, file }: ScheduleView): string[] {
  return [
    `${name} runs next at ${next && inZone(next, timezone)} (${timezone}).`,
    stored
      ? "This machine is no member of the cluster, so the goal and its files are stored as they are now. Add it again to update them."
      : `Each run reads ${file} and its workspace afresh.`,
  ].map(sanitize);
}

function inZone(time: string, timeZone: string): string {
  return new Date(time).toLocaleString("sv", { timeZone }).replace(/:00$/, "");
}
