import { join } from "node:path";
import { listNames, mapStrings, RoslinError } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import { type LedgerRecord, NO_FILES, namespacesOf, type Snapshot, type Target } from "@roslin/protocol";
import { type CloneState, cloneOf, type SwarmState } from "@roslin/state";
import { pull } from "@roslin/workspace";
import type { SaveOptions } from "../api/swarm.ts";
import { storeOf } from "../files/send.ts";
import { collect, foldLedger } from "../ledger.ts";
import { openNamespace } from "../memories.ts";
import { Secrets } from "../secrets.ts";
import { withScratch } from "../storage/scratch.ts";
import { progressAlone, specAlone } from "./alone.ts";
import { packFolder } from "./files.ts";
import { type Export, MAX_EXPORT_BYTES, NO_SNAPSHOT, seal } from "./format.ts";

/** Records that are about a supervisor or a runner's copy, and mean nothing in another home. */
const LOCAL_RECORDS: LedgerRecord["type"][] = ["claimed", "rested", "saved"];
const SNAPSHOT_BLOB = /^[\da-f]{40}(-\d+)?$/;

export async function exportSwarm(
  session: Session,
  target: Target,
  options: Omit<SaveOptions, "out">,
  warn: (text: string) => void,
): Promise<Export> {
  const { key, swarm, clone } = await session.call("find", target);
  const records = await collect(session.bus.ledger(key).read());
  const state = foldLedger(records);
  const one = clone === null ? null : cloneOf(state, clone);
  if (one?.spec.lists)
    throw new RoslinError("bad_input", `${clone} is a list. Name one of its clones, or the whole swarm.`);
  const members = options.configOnly ? [] : one ? [one] : [...state.clones.values()];
  const requireStill = (now: SwarmState) => {
    if (
      members.every(({ spec, epoch }) => cloneOf(now, spec.name).epoch === epoch && !cloneOf(now, spec.name).placement)
    )
      return;
    const name = [swarm, clone].filter(Boolean).join("/");
    throw new RoslinError(
      "conflict",
      `${name} is at work, so its state would not hold together. First: roslin pause ${name}`,
    );
  };
  requireStill(state);

  const head = (!options.configOnly && one?.outcome?.snapshot) || state.mergeQueue.head;
  const isWhole = !one && !options.configOnly;
  const ledger = isWhole
    ? records
        .filter(({ type }) => !LOCAL_RECORDS.includes(type))
        .map((record) => ("secrets" in record ? { ...record, secrets: undefined } : record))
    : [creationRecord(state, one, head)];
  const secrets = new Secrets(ledger, session.context.env, state.secrets);
  const working = one?.children.filter((name) => !cloneOf(state, name).outcome) ?? [];
  const done = {
    ...(await workOf(session, state, members, secrets)),
    standing: one && members.length > 0 ? progressAlone(one, working) : undefined,
  };

  const names = await session.bus.blobs.names(key);
  const read = async (wanted: string[], encoding: BufferEncoding) => {
    const found: Record<string, string> = {};
    for (const name of wanted) found[name] = Buffer.from(await session.bus.blobs.get(key, name)).toString(encoding);
    return found;
  };
  const mentions = JSON.stringify(ledger);
  const blobs = await read(
    names.filter((name) => !SNAPSHOT_BLOB.test(name) && mentions.includes(name)),
    "utf8",
  );

  const { files, withheld = [] } = options.workspace
    ? await packWorkspace(session, state, head, secrets)
    : { files: undefined };
  if (withheld.length > 0) warn(`Left out, because they may hold secrets: ${listNames(withheld)}.`);
  const hasCopies = state.spec.workspace.mode === "isolated" && members.some(({ epoch }) => epoch > 0);
  const snapshotNames = names.filter((name) => SNAPSHOT_BLOB.test(name));
  // Snapshots are left out if any file is, since they contain it.
  const snapshots = hasCopies && files && withheld.length === 0 ? await read(snapshotNames, "base64") : undefined;
  if (hasCopies && !snapshots && members.some(({ outcome, epoch }) => !outcome && epoch > 0))
    warn(`Work that has not been merged is not in this export${files ? "" : ". Add --workspace to carry it"}.`);
  requireStill(await session.state(key));

  const known = new Set(snapshots ? [] : snapshotNames);
  const content = mapStrings(secrets.conceal({ ledger, ...done, blobs }), (text) =>
    known.has(text) ? NO_SNAPSHOT : text,
  );
  const whole = { needs: secrets.needed, ...content, files, snapshots };
  requireImportable(whole);
  return seal(whole);
}

/** Measures the export in parts, since the whole may be too long for one string. */
function requireImportable(whole: object): void {
  const parts = Object.values(whole).flatMap((part) => Object.entries(part ?? {}));
  if (parts.reduce((bytes, part) => bytes + Buffer.byteLength(JSON.stringify(part)), 0) <= MAX_EXPORT_BYTES) return;
  const fix = "Export it without --workspace, or one clone of it.";
  throw new RoslinError(
    "too_large",
    `That would pass ${MAX_EXPORT_BYTES / 1024 ** 2} MiB, the most that an import takes. ${fix}`,
  );
}

/** The first record of a swarm that has the goal as it now stands. */
function creationRecord(state: SwarmState, one: CloneState | null, head: Snapshot | null): LedgerRecord {
  const { key, name, spec, limits } = state;
  const current = spec.clones
    .map((each) => cloneOf(state, each.name))
    .map((each) => ({ ...each.spec, limits: each.limits }));
  const madeLater = (spec.groups ?? []).flatMap((group) => (group.patterns ? group.name : []));
  const clones = one
    ? [specAlone(one)]
    : current.filter(({ removed, member }) => !removed && !madeLater.includes(member?.group ?? ""));
  const workspace = { ...spec.workspace, origin: head };
  return {
    type: "created",
    key,
    name,
    spec: { ...spec, limits, clones, workspace, groups: one ? undefined : spec.groups, sample: undefined },
    swarmHost: null,
    atMs: Date.now(),
  };
}

async function workOf(
  session: Session,
  { key, name, spec: { project } }: SwarmState,
  members: CloneState[],
  secrets: Secrets,
) {
  const work: Pick<Export, "journals" | "memory" | "logs"> = { journals: {}, memory: {}, logs: [] };

  for (const { spec } of members.filter(({ epoch }) => epoch > 0))
    work.journals[spec.name] = secrets.withOpenCalls(await collect(session.bus.journal(key, spec.name).read()));
  for (const namespace of new Set(
    members.flatMap(({ spec: { memory } }) => (memory ? namespacesOf(memory, project) : [])),
  )) {
    const all = await openNamespace(session, namespace).list();
    if (all.length > 0) work.memory[namespace] = all;
  }
  const lines = members.length === 0 ? [] : await collect(session.bus.log(name, null).read());
  work.logs = lines.filter(({ type, clone }) => type !== "words" && Object.hasOwn(work.journals, clone));
  return work;
}

async function packWorkspace(
  session: Session,
  { key, name, spec }: SwarmState,
  head: Snapshot | null,
  secrets: Secrets,
) {
  const { context } = session;
  const { path, machine, hidden } = spec.workspace;
  const pack = (folder: string) =>
    packFolder(folder, [...hidden, ...context.secretFiles, context.home.path], (content) => secrets.isIn(content));
  if (head === null) {
    if (path !== null && machine === context.home.machineId()) return pack(path);
    throw new RoslinError(
      "conflict",
      `${name} works in ${path} on another machine. Export it there, or without --workspace.`,
    );
  }
  return withScratch(context.home, join(context.home.folder("snapshots", key), "export-"), async (folder) => {
    await pull(storeOf(session, key), folder, { before: NO_FILES, after: head });
    return pack(folder);
  });
}
