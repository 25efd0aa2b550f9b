// Format 1 to format 2. The types describe only the fields that changed. This file imports none of the current types or
// constructors, because what it returns must stay format 2 when those change.

interface CloneSpec {
  name: string;
  race: string | null;
  item: string | null;
  stays: boolean;
  web?: { search?: string; searchUrl?: string };
  commands: (string | { action: string; child?: CloneSpec })[];
}

interface Goal {
  defaults: CloneSpec;
  limits: object;
}

type LedgerRecord =
  | { type: "created"; holder: string | null; spec: Goal & { clones: CloneSpec[] } }
  | { type: "resumed"; holder: string | null }
  | { type: "spawned" | "enlisted"; spec: CloneSpec }
  | { type: "revised"; clones: { spec: CloneSpec }[]; swarm?: Goal }
  | { type: "sandboxed"; state: string }
  | { type: "rested"; summary: object };

interface Message {
  role: "user" | "assistant" | "tool";
  text: string;
  calls?: object[];
  native?: { origin: string; data: unknown };
}

interface Done {
  type: "done";
  atMs: number;
  text: string | null;
  next?: { type: "finish"; result: string } | { type: "merge"; outcome: object };
  child?: string;
  tookNotes?: boolean;
  failedCheck?: boolean;
  reminded?: boolean;
  merge?: object;
  waited?: boolean;
  sentTo?: string;
  setUp?: string[];
  instead?: string;
  instruction?: string;
  deed?: string;
  worked?: boolean;
  job?: { id: number; state: string };
  passedEarly?: boolean;
  toolState?: object;
  listens?: boolean;
}

type JournalRecord =
  | { type: "began"; closing: string; heritage?: { messages: Message[] }; settled?: string[]; listens?: boolean }
  | { type: "replied"; message: Message }
  | { type: "compacted"; messages: Message[] }
  | { type: "warned"; rut: string }
  | { type: "ran"; deed?: string }
  | { type: "moved" | "arrived" | "fell_behind" | "caught_up" }
  | Done;

export const fromFormat1 = { ledger, journal };

function ledger(record: LedgerRecord): object {
  switch (record.type) {
    case "created": {
      const { holder, spec, ...rest } = record;
      const clones = spec.clones.map(cloneSpec);
      return { ...rest, swarmHost: holder, spec: { ...goal(spec), clones } };
    }
    case "resumed": {
      const { holder, ...rest } = record;
      return { ...rest, swarmHost: holder };
    }
    case "spawned":
    case "enlisted":
      return { ...record, spec: cloneSpec(record.spec) };
    case "revised": {
      const clones = record.clones.map((amendment) => ({ ...amendment, spec: cloneSpec(amendment.spec) }));
      return { ...record, clones, swarm: record.swarm && goal(record.swarm) };
    }
    case "sandboxed":
      return record.state === "shelved" ? { ...record, state: "hibernated" } : record;
    case "rested": {
      // The summary lacks facts that only the whole ledger has. `watched` makes a starting supervisor read that.
      const summary = { ...record.summary, failures: 0, failure: null, ended: null };
      return { ...record, summary, watched: true };
    }
    default:
      return record;
  }
}

function goal({ defaults, limits, ...rest }: Goal): object {
  return { ...rest, defaults: cloneSpec(defaults), limits: { ...limits, outageTimeMs: 86_400_000 } };
}

function cloneSpec({ stays, commands, web, ...rest }: CloneSpec): object {
  const steps = commands.map((step) =>
    typeof step !== "string" && step.child ? { ...step, child: cloneSpec(step.child) } : step,
  );
  // Google's search is gone. Its URL goes with it, or the service that is chosen instead would be asked there.
  const { search, searchUrl: _, ...addresses } = web ?? {};
  // Only its name said which list a clone was made for.
  const group = rest.item === null ? undefined : /^(.+)-\d+$/.exec(rest.race ?? rest.name)?.[1];
  const member = group && { member: { group } };
  return { ...rest, ...member, isChat: stays, commands: steps, web: search === "google" ? addresses : web };
}

function journal(record: JournalRecord): object {
  switch (record.type) {
    case "began": {
      const { closing, heritage, settled, listens, ...rest } = record;
      const forkedHistory = heritage && { ...heritage, messages: heritage.messages.map(message) };
      return { ...rest, skipText: closing, forkedHistory, endedChildren: settled, awaitsMail: listens };
    }
    case "replied":
      return { ...record, message: message(record.message) };
    case "compacted":
      return { ...record, messages: record.messages.map(message) };
    case "warned": {
      const { rut, ...rest } = record;
      return { ...rest, loop: rut };
    }
    case "ran": {
      const { deed, ...rest } = record;
      return { ...rest, action: deed };
    }
    case "moved":
      return { ...record, type: "sandbox_replaced" };
    case "arrived":
      return { ...record, type: "copy_opened" };
    case "fell_behind":
      return { ...record, type: "effects_found" };
    case "caught_up":
      return { ...record, type: "effects_reported" };
    case "done":
      return { type: "done", atMs: record.atMs, text: record.text, ...taskResult(record) };
    default:
      return record;
  }
}

function message({ text, calls = [], native, ...rest }: Message): object {
  const content = [
    ...(text || rest.role !== "assistant" ? [{ type: "text", text }] : []),
    ...calls.map((call) => ({ type: "call", call })),
    ...(native ? [{ ...native, type: "native" }] : []),
  ];
  return { ...rest, content };
}

/**
 * Format 1 had no tag. Each writer set its own combination of fields, and the order of these tests tells them apart.
 */
function taskResult(done: Done): object {
  const { next, merge, job, child, sentTo, instruction, toolState, instead: skipText, deed: action } = done;
  const waited = done.waited ?? false;
  if (merge) return { kind: "conflict", merge, recheck: next?.type === "finish" ? next.result : undefined };
  if (next?.type === "finish") return { kind: "plan_succeeded", result: next.result };
  if (next && skipText !== undefined) return { kind: "accepted", outcome: next.outcome, skipText };
  if (next) return { kind: "merge_superseded", outcome: next.outcome };
  if (skipText !== undefined) return { kind: "withheld", skipText, instruction };
  if (instruction !== undefined) return { kind: "instructed", instruction };
  if (sentTo !== undefined) return { kind: "sent", to: sentTo, isAwaited: child !== undefined };
  if (child !== undefined) return { kind: "spawned", child };
  if (job?.state === "started") return { kind: "job_started", job: job.id, action, waited };
  if (job) return { kind: "job_changed", job: job.id, state: job.state };
  if (done.worked !== undefined) return { kind: "executed", succeeded: done.worked, action, waited };
  if (action !== undefined || toolState) return { kind: "extension_returned", action, toolState };
  if (done.tookNotes) return { kind: "woke", waited };
  if (waited) return { kind: "waited" };
  if (done.setUp) return { kind: "set_up", completed: done.setUp };
  if (done.passedEarly) return { kind: "passed_early" };
  if (done.failedCheck) return { kind: "rejected" };
  if (done.reminded) return { kind: "reminded" };
  return { kind: done.listens ? "turn_ended" : "plain" };
}
