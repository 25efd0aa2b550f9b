import type { Subscription } from "./notifications.ts";
import type { Submission } from "./spec.ts";
import type { Status } from "./views.ts";

export interface ScheduleSpec {
  /** It is new each time that the schedule is added, and has the form of a swarm's key. */
  key: string;
  name: string;
  cron: string;
  timezone: string;
  /** The absolute path of its goal file, on the machine that added it. */
  file: string;
  /** The machine that reads the file again for each run. Null for a goal that is stored under `key`, with its files. */
  machine: string | null;
}

/** Public JSON. */
export interface ScheduleView extends Pick<ScheduleSpec, "name" | "cron" | "timezone" | "file"> {
  /** Its goal and files were stored when it was added, and are not read again. */
  stored: boolean;
  /** It is in the past while a run is overdue. */
  next: string | null;
  /** `swarm` is null for a run that could not start. */
  last: { swarm: string | null; started: string; status: Status; reason: string | null } | null;
  /** Why it would not run if its time came now. */
  blocked: string | null;
}

/** A run that a machine is to start, or to follow to its end. `id` makes its start safe to repeat. */
export interface DueRun {
  schedule: Pick<ScheduleSpec, "key" | "name">;
  id: string;
  swarm: string;
  hasStarted: boolean;
}

export interface ScheduleCalls {
  /** It replaces a schedule of the same name and file. Without a machine, it needs `goal`. */
  addSchedule(request: {
    schedule: ScheduleSpec;
    goal?: Submission;
    notify?: Subscription;
  }): ScheduleView & { replaced: string | null };
  schedules(request: null): ScheduleView[];
  removeSchedule(request: { name: string }): { key: string };
  /** A machine asks every second, which also shows that it is there. */
  dueRuns(request: { machine: string }): DueRun[];
  /** The machine has done all that it will for this run. `failure` says why it could not start, and who is to be told. */
  runConcluded(request: { id: string; failure?: { reason: string; notify?: Subscription } }): null;
}
