import { isDeepStrictEqual } from "node:util";
import { RETENTION, subjects } from "@roslin/protocol";

export const BLOB_BUCKET = "roslin_blobs";

const SUBJECTS = {
  ledger: subjects.ledger("*"),
  journal: subjects.journal("*", "*"),
  mail: subjects.mail("*", "*"),
  logs: subjects.logs("*", "*"),
  terminal: subjects.terminal("*", "*"),
  memory: subjects.memory("*", "*"),
  documents: subjects.document("*", "*"),
};

export type StreamKind = keyof typeof SUBJECTS | "blobs";

/** A stream's configuration, as JetStream's API spells it. */
export interface StreamConfig {
  num_replicas: number;
  [setting: string]: unknown;
}

/**
 * Settings that apply only to a new stream. An operator may have changed the retention, and setting it back could
 * delete messages. No server can change the other two.
 */
const INITIAL_ONLY = ["max_age", "max_bytes", "storage", "persist_mode"];

export function streamName(kind: StreamKind): string {
  return kind === "blobs" ? `OBJ_${BLOB_BUCKET}` : `ROSLIN_${kind.toUpperCase()}`;
}

/**
 * Whether the broker announces each message once it is stored, which a plain subscriber can get before that. The streams
 * that every step writes to do without, since that would be one more message each time.
 */
export function isAnnounced(kind: StreamKind): boolean {
  return kind !== "journal" && kind !== "logs" && kind !== "terminal";
}

export function wantedConfig(kind: StreamKind, replicas: number): StreamConfig {
  const common = { name: streamName(kind), storage: "file", num_replicas: replicas };
  // The library would create the same object store, but asks for replicas in a way that newer servers refuse.
  if (kind === "blobs")
    return {
      ...common,
      subjects: ["C", "M"].map((part) => `$O.${BLOB_BUCKET}.${part}.>`),
      allow_rollup_hdrs: true,
      allow_direct: true,
      discard: "new",
    };
  const everything = SUBJECTS[kind].replace(/\*.*/, ">");
  const isForViewers = kind === "logs" || kind === "terminal";
  return {
    ...common,
    subjects: [SUBJECTS[kind], ...(isForViewers ? [subjects.sync(kind)] : [])],
    ...((kind === "memory" || kind === "documents") && { max_msgs_per_subject: 1 }),
    ...(isForViewers && { max_age: RETENTION.days * 86_400e9, max_bytes: RETENTION.bytes }),
    // No work depends on these, and a flush for each line would limit their rate. Servers before 2.12 ignore this.
    ...(isForViewers && replicas === 1 && { persist_mode: "async" }),
    ...(isAnnounced(kind) && { republish: { src: everything, dest: subjects.stored(everything), headers_only: true } }),
  };
}

/** The settings that an existing stream needs changed, with their new values. It never loses a replica. */
export function configChanges(existing: StreamConfig, wanted: StreamConfig): [string, unknown][] {
  const target = { ...wanted, num_replicas: Math.max(existing.num_replicas, wanted.num_replicas) };
  return Object.entries(target).filter(
    ([setting, value]) => !INITIAL_ONLY.includes(setting) && !isDeepStrictEqual(existing[setting], value),
  );
}
