import { createHash } from "node:crypto";
import { messageOf, RoslinError } from "@roslin/base";
import {
  type CloneProgress,
  type JournalRecord,
  type LedgerRecord,
  type LogLine,
  type Memory,
  migrate,
  type STORAGE_VERSION,
} from "@roslin/protocol";

/** Raise it when the shape of `Export` changes, or the storage format of the records in it. */
const EXPORT_VERSION = 2;

/** The storage format of the records in each version of an export. The type holds the newest to the current one. */
const RECORD_FORMATS: Record<number, number> & Record<typeof EXPORT_VERSION, typeof STORAGE_VERSION> = { 1: 1, 2: 2 };

/** An export has to fit in one string. */
export const MAX_EXPORT_BYTES = 400 * 1024 * 1024;

/** Stands for every snapshot in an export that holds none. */
export const NO_SNAPSHOT = "«the workspace»";

/** A swarm, or one clone made into a swarm, as one JSON value. */
export interface Export {
  roslin: "export";
  format: number;
  /** A hash of all the fields below, which does not depend on the order of keys or on white space. */
  sha256: string;
  /** The variables whose values it leaves out, and which an import needs. */
  needs: string[];
  ledger: LedgerRecord[];
  /** The ledger state of a clone that was exported without its swarm. */
  standing?: CloneProgress;
  journals: Record<string, JournalRecord[]>;
  /** Prompts, instructions and tool modules, by hash. */
  blobs: Record<string, string>;
  memory: Record<string, Memory[]>;
  logs: LogLine[];
  files?: ExportedFile[];
  /** The blobs of isolated workspaces, in base64. */
  snapshots?: Record<string, string>;
}

export type ExportedFile = { path: string } & (
  | { type: "file"; mode: number; base64: string }
  | { type: "link"; target: string }
  | { type: "folder" }
);

type Content = Omit<Export, "roslin" | "format" | "sha256">;

export function seal(content: Content): Export {
  return { roslin: "export", format: EXPORT_VERSION, sha256: digestOf(content), ...content };
}

export function isExport(value: unknown): value is Export {
  return Object(value).roslin === "export";
}

/** Verifies an export of any version, and returns it in the current one. */
export function checkExport(value: unknown, name: string): Export {
  if (!isExport(value)) throw new RoslinError("bad_input", `${name} is not what \`roslin export\` writes.`);
  const { roslin: _, format, sha256, ...content } = value;
  if (format > EXPORT_VERSION) {
    const why = `${name} was written by a newer Roslin (format ${format}; this one reads up to ${EXPORT_VERSION})`;
    throw new RoslinError("newer_format", `${why}. Upgrade Roslin to import it.`);
  }
  const recordFormat = Number.isInteger(format) ? RECORD_FORMATS[format] : undefined;
  if (recordFormat === undefined || digestOf(content) !== sha256) {
    const fix = "Export it again. To change a goal, import it and use `resume --file`.";
    throw new RoslinError("bad_input", `${name} is damaged, or has been edited. ${fix}`);
  }
  try {
    const current = migrated(content, recordFormat);
    return format === EXPORT_VERSION ? value : seal(current);
  } catch (cause) {
    throw new RoslinError("bad_input", `${name} cannot be read. ${messageOf(cause)}`, { cause });
  }
}

/** `standing` and `memory` hold parts of records, so a migration that changes those shapes must be applied here too. */
function migrated(content: Content, format: number): Content {
  const ledger = content.ledger.map((record) => migrate("ledger", record, format));
  const journals = Object.entries(content.journals).map(([clone, records]) => [
    clone,
    records.map((record) => migrate("journal", record, format)),
  ]);
  return { ...content, ledger, journals: Object.fromEntries(journals) };
}

function digestOf(content: object): string {
  const sorted = (_key: string, value: unknown) =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return createHash("sha256").update(JSON.stringify(content, sorted)).digest("hex");
}
