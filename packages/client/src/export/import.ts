import { randomUUID } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { hasCode, mapStrings, messageOf, RoslinError } from "@roslin/base";
import { isOnCluster, type Session } from "@roslin/daemon";
import { defaultWorkspace, readSandboxFlag } from "@roslin/goal-file";
import {
  isName,
  type LedgerRecord,
  NAME_RULE,
  parseNamespace,
  storedNamespace,
  type Workspace,
  whyUnenforced,
} from "@roslin/protocol";
import type { SwarmState } from "@roslin/state";
import { keyFor } from "@roslin/system";
import { PullHistory } from "../files/pull-history.ts";
import { sendWorkspace } from "../files/send.ts";
import { foldLedger } from "../ledger.ts";
import { openNamespace } from "../memories.ts";
import { projectOf } from "../project.ts";
import { reveal } from "../secrets.ts";
import { claim, discard, sweepHome } from "../storage/sweep.ts";
import { unpackFolder } from "./files.ts";
import { type Export, NO_SNAPSHOT } from "./format.ts";

export interface ImportOptions {
  /** Default: the name that it had, if that is free. */
  name?: string;
  /** Default: the folder that it had, if the export has no files and that is here. Otherwise ./workspace. */
  workspace?: string;
  /** Another kind of sandbox for all its clones. */
  sandbox?: string;
}

/**
 * Stores an export as a swarm, which is paused unless it had ended. Its work is stored first, under a key that nothing
 * knows of, and then the whole ledger in one message. So there is a whole swarm or none. Memories belong to a goal and
 * not to a swarm, so they stay even then, and a second try adds none twice.
 */
export async function importSwarm(
  session: Session,
  saved: Export,
  options: ImportOptions,
): Promise<{ swarm: string; workspace: string }> {
  const { context, bus } = session;
  const { files, snapshots, needs, ...sealed } = saved;
  const kind = readSandboxFlag(options.sandbox);
  const content = reveal(sealed, needs, context.env);
  const before = foldLedger(content.ledger);
  session.requireWriter();
  await requireFreeName(session, options.name);

  const { path: original } = before.spec.workspace;
  const usual = () => (!files && original !== null && existsSync(original) ? original : defaultWorkspace(context.cwd));
  const folder = resolve(context.cwd, options.workspace ?? usual());
  for (const { spec } of kind ? before.clones.values() : []) {
    const unenforced = whyUnenforced({ ...spec.sandbox, kind: kind ?? "auto" });
    if (unenforced) throw new RoslinError("bad_input", unenforced);
  }
  context.home.recordWorkspace(folder);
  await sweepHome(session);
  const unpacked = files ? await unpackFolder(context.home, folder, files) : [];
  const id = randomUUID();
  const key = keyFor(id);
  await claim(session, key);
  let isOffered = false;
  try {
    const workspace = await restoreWorkspace(session, key, before, folder, snapshots);
    // Ids of spawns and messages hold the key, and a repeat has to be known by its id.
    const rekey = (text: string) =>
      text === NO_SNAPSHOT ? (workspace.origin ?? text) : text.replaceAll(before.key, key);
    const { ledger, standing, journals, blobs, memory, logs } = mapStrings(content, rekey);
    for (const [hash, text] of Object.entries(blobs)) await bus.blobs.put(key, hash, Buffer.from(text));
    const atMs = Date.now();
    for (const name of before.clones.keys()) {
      const journal = Object.hasOwn(journals, name) && journals[name];
      if (journal)
        await bus.journal(key, name).append([...journal, { type: "imported", lacksCheckpoints: !snapshots, atMs }]);
    }
    // Its memories move with it, to the project of its new folder.
    const project = before.spec.project && projectOf(context, folder);
    for (const [stored, memories] of Object.entries(memory)) {
      const { name, project: had } = parseNamespace(stored);
      await openNamespace(session, storedNamespace(name, had && project)).restore(memories);
    }

    const relocated = ledger.map((record) =>
      record.type === "created" ? { ...record, spec: { ...record.spec, workspace, project } } : record,
    );
    const last: LedgerRecord = { type: "imported", local: !isOnCluster(context), standing, atMs };
    const records = [...(kind ? withSandbox(relocated, kind) : relocated), last];
    isOffered = true;
    const { swarm } = await session.call("adopt", { id, name: options.name, records });
    await copyLog(session, swarm, logs).catch((error) =>
      context.progress(`${swarm} is imported, but without all of its log: ${messageOf(error)}`),
    );
    return { swarm, workspace: folder };
  } catch (error) {
    // With no answer, the swarm may exist after all.
    if (isOffered && !hasCode(error, "conflict")) throw error;
    await discard(session, key);
    for (const path of unpacked) rmSync(path, { recursive: true, force: true });
    throw error;
  }
}

async function copyLog({ bus }: Session, swarm: string, lines: Export["logs"]): Promise<void> {
  for (const line of lines)
    if (isName(line.clone)) {
      bus.writeLog(swarm, line.clone, JSON.stringify({ ...line, swarm }));
      if (bus.logs.isBehind) await bus.logs.flush();
    }
  await bus.logs.flush();
}

async function requireFreeName(session: Session, name: string | undefined): Promise<void> {
  if (name === undefined) return;
  if (!isName(name)) throw new RoslinError("bad_input", `A swarm's name is ${NAME_RULE}.`);
  if ((await session.list()).some(({ swarm }) => swarm.toLowerCase() === name.toLowerCase()))
    throw new RoslinError("conflict", `The name "${name}" is in use. Choose another.`);
}

async function restoreWorkspace(
  session: Session,
  key: string,
  { spec, mergeQueue }: SwarmState,
  path: string,
  snapshots: Export["snapshots"],
): Promise<Workspace> {
  const { context } = session;
  const here = { ...spec.workspace, path, machine: context.home.machineId(), hidden: context.secretFiles };
  if (!snapshots || mergeQueue.head === null)
    return sendWorkspace(session, key, { ...spec, workspace: { ...here, origin: null } });
  for (const [name, base64] of Object.entries(snapshots))
    await session.bus.blobs.put(key, name, Buffer.from(base64, "base64"));
  new PullHistory(context.home, key).note(path, { snapshot: mergeQueue.head, clone: null });
  return here;
}

function withSandbox(records: LedgerRecord[], kind: string): LedgerRecord[] {
  return JSON.parse(JSON.stringify(records), (name, value) =>
    name === "sandbox" && Object(value).ports ? { ...value, kind } : value,
  );
}
