import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "@roslin/base";
import { Roslin } from "@roslin/cli/library";
import type { Session } from "@roslin/daemon";
import { callsOf, type LedgerRecord, type Message, parseArguments, textOf } from "@roslin/protocol";
import { applyToJournal, cloneOf, emptyJournal, type SwarmState, summarize } from "@roslin/state";
import { linesOf, type Stage } from "./stage.ts";
import type { Subject } from "./subject.ts";
import { itemIn, PARALLEL, STAGES, TOKENS_A_REPLY, tagIn } from "./workload.ts";

interface Evidence {
  subject: Subject;
  state: SwarmState;
  stage: Stage;
  client: Session;
}

type Check = (evidence: Evidence) => Iterable<string> | AsyncIterable<string>;

/** How a command's success reads to Roslin's own loop, and to the scripted agent. */
const SUCCESS = /\[exit code 0|^written\s*$/;

const CHECKS: Record<string, Check> = {
  *"every swarm finished"({ subject, state }) {
    const { status, reason } = summarize(state);
    if (subject.fault) yield messageOf(subject.fault);
    else if (status !== "succeeded")
      yield `it is ${status} (${reason ?? [...state.clones.values()].flatMap(({ outcome }) => outcome?.reason ?? [])})`;
  },

  *"no command ran twice"({ subject, stage }) {
    const tags = stage.hosts.flatMap(({ ran }) => ran).filter((tag) => tag.startsWith(`${subject.name}/`));
    if (tags.length === 0) yield "there is no trace of any";
    for (const tag of new Set(tags)) if (count(tags, tag) > 1) yield `${tag} ran ${count(tags, tag)} times`;
  },

  async *"the result has each clone's work once"({ subject, state, client }) {
    await new Roslin(client.context).open(subject.name).pull();
    for (const [name, { spec }] of state.clones) {
      const written = linesOf(join(subject.folder, `${name}.txt`));
      const signed = count(linesOf(join(subject.folder, "lock")), name);
      if (spec.race && state.races.get(spec.race)?.chosen?.clone !== name) {
        if (written.length + signed > 0) yield `${name} was not chosen, and its work is in the result`;
        continue;
      }
      for (const tag of new Set([...succeededTags(await messagesOf(client, subject, name)), ...written]))
        if (count(written, tag) !== 1) yield `${tag} is in the result ${count(written, tag)} times`;
      if (spec.check?.endsWith("lock") && signed !== 1) yield `the lock file has ${name} ${signed} times`;
      if (spec.check && !passes(spec.check, subject.folder, name)) yield `the result fails the check of ${name}`;
    }
  },

  // The pull above has fetched every snapshot that the result descends from.
  *"every tree that landed passes its checks"({ subject, state, stage: { user } }) {
    for (const record of subject.records) {
      if (record.type !== "landed") continue;
      const { spec, parent } = cloneOf(state, record.clone);
      const folder = mkdtempSync(user.path("landed-"));
      const input = execFileSync("git", ["--git-dir", user.home("snapshots", subject.key), "archive", record.snapshot]);
      execFileSync("tar", ["-x"], { cwd: folder, input });
      for (const check of [spec.check, parent === null && state.spec.workspace.check])
        if (check && !passes(check, folder, spec.name)) yield `that of ${spec.name} fails ${check}`;
    }
  },

  *"each item went through each stage once"({ subject, state, stage: { model } }) {
    const items = state.clones.get("planner")?.outcome?.result?.split("\n") ?? [];
    const turns = model.turns.filter(({ swarm }) => swarm === subject.name);
    for (const item of new Set([...items, ...turns.flatMap((turn) => itemIn(turn) ?? [])])) {
      const clones = new Set(turns.flatMap((turn) => (itemIn(turn) === item ? turn.clone : [])));
      const landings = subject.records.flatMap((each) =>
        each.type === "landed" && clones.has(each.clone) ? each.clone : [],
      );
      const stagesOf = (names: Iterable<string>) => [...names].map((name) => name.split("-")[0]).join();
      if (!items.includes(item)) yield `${item} is not in the planner's result`;
      if ([clones, landings].some((names) => stagesOf(names) !== STAGES.join()))
        yield `${item} was given to ${[...clones]}, and landed from ${landings}`;
    }
  },

  *"every acknowledged message was read once"({ subject, state, stage }) {
    for (const { clone, text, isAcknowledged } of subject.told) {
      const times = lastHeard(stage, subject, clone).split(text).length - 1;
      // An agent that is started again is reminded of its instructions, since its own saved state may lack them.
      const isRepeated = times > 1 && !cloneOf(state, clone).spec.agent;
      if (isRepeated || (times === 0 && isAcknowledged)) yield `${clone} read "${text}" ${times} times`;
    }
  },

  *"each clone has one outcome a round"({ subject, state, stage }) {
    for (const [name, { round, parent }] of state.clones) {
      const rounds = subject.records.flatMap((record) =>
        record.type === "ended" && record.clone === name ? [record.round] : [],
      );
      if (rounds.length !== round || new Set(rounds).size !== round)
        yield `${name} had ${round} rounds, and ended in ${rounds}`;
      const reports = parent === null ? round : lastHeard(stage, subject, parent).split(`${name} succeeded`).length - 1;
      if (reports !== round) yield `${parent} heard ${reports} outcomes of ${name}`;
    }
  },

  async *"budgets held"({ subject, state, client }) {
    for (const [name, { spent }] of state.clones) {
      const replies = (await messagesOf(client, subject, name)).filter(({ role }) => role === "assistant").length;
      const charged = spent.tokens.input + spent.tokens.output;
      if (charged < replies * TOKENS_A_REPLY) yield `${name} had ${replies} replies, and was charged ${charged} tokens`;
    }
    const paid = requestsIn(subject.records);
    if (subject.requests > paid) yield `the model had ${subject.requests} requests, and ${paid} were accounted for`;
    if (state.reservations.size > 0) yield `${state.reservations.size} reservations were never settled`;
    for (const { served, limit } of subject.readings)
      if (served > limit) yield `${served} tokens were served under a limit of ${limit}`;
    let running = 0;
    for (const { type } of subject.records) {
      running += Number(type === "placed") - Number(type === "released");
      if (running > PARALLEL) yield `${running} clones ran at once`;
    }
  },
};

/** Each broken promise, as "CHECK: SWARM: what was found". */
export async function check(subject: Subject, stage: Stage, client: Session): Promise<string[]> {
  const found: string[] = [];
  for (const [name, findFaults] of Object.entries(CHECKS)) {
    try {
      for await (const what of findFaults({ subject, state: subject.state as SwarmState, stage, client }))
        found.push(`${name}: ${subject.name}: ${what}`);
    } catch (error) {
      found.push(`${name}: ${subject.name}: ${messageOf(error)}`);
    }
  }
  return found;
}

/** The requests that a ledger accounts for. Settling an allowance is one only if that has a cost or a verdict of its own. */
function requestsIn(records: LedgerRecord[]): number {
  const drawnOn = new Set<string>();
  let count = 0;
  for (const record of records) {
    if (record.type === "drawn" && record.draws.length > 0) drawnOn.add(record.reservation);
    if (record.type === "drawn") count += record.draws.length;
    if (record.type !== "settled") continue;
    const hasFailed = record.verdict !== undefined && record.verdict.type !== "answered";
    count += Number(!drawnOn.has(record.reservation) || record.spent.tokens.input > 0 || hasFailed);
  }
  return count;
}

async function messagesOf(client: Session, { key }: Subject, clone: string): Promise<Message[]> {
  const journal = emptyJournal();
  for await (const record of client.bus.journal(key, clone).read()) applyToJournal(journal, record);
  return journal.messages;
}

function succeededTags(messages: Message[]): string[] {
  const succeeded = new Set(
    messages.flatMap((each) => (each.role === "tool" && SUCCESS.test(textOf(each)) ? [each.callId] : [])),
  );
  const calls = messages.flatMap(callsOf);
  return calls.flatMap((call) => (succeeded.has(call.id) && tagIn(String(parseArguments(call)?.command))) || []);
}

/** The text of a clone's last request, as the model received it. */
function lastHeard({ model }: Stage, { name }: Subject, clone: string): string {
  return model.turns.findLast((turn) => turn.swarm === name && turn.clone === clone)?.heard.join("\n") ?? "";
}

function passes(check: string, cwd: string, clone: string): boolean {
  return spawnSync("sh", ["-c", check], { cwd, env: { PATH: process.env.PATH, CLONE: clone } }).status === 0;
}

function count(lines: string[], line: string): number {
  return lines.filter((each) => each === line).length;
}
