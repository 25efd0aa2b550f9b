import { createHash } from "node:crypto";
import { RoslinError } from "@roslin/base";
import {
  type CloneProgress,
  FORMAT_VERSION,
  type JournalRecord,
  type LedgerRecord,
  type LogLine,
  type Memory,
} from "@roslin/protocol";

/** It has to fit in one string. */
export const MAX_EXPORT_BYTES = 400 * 1024 * 1024;

/** Stands for every snapshot in an export that holds none. */
export const NO_SNAPSHOT = "«the workspace»";

/** A swarm, or one clone made into a swarm, as one JSON value. */
export interface Export {
  roslin: "export";
  format: number;
  /** Of all the rest, however it is laid out. */
  sha256: string;
  /** The variables whose values it leaves out, and which an import needs. */
  needs: string[];
  ledger: LedgerRecord[];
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

export function seal(content: Omit<Export, "roslin" | "format" | "sha256">): Export {
  return { roslin: "export", format: FORMAT_VERSION, sha256: digestOf(content), ...content };
}

export function isExport(value: unknown): value is Export {
  return Object(value).roslin === "export";
}

export function checkExport(value: unknown, name: string): Export {
  if (!isExport(value)) throw new RoslinError("bad_input", `${name} is not what \`roslin export\` writes.`);
  const { roslin: _, format, sha256, ...content } = value;
  if (format > FORMAT_VERSION) {
    const why = `${name} was written by a newer Roslin (format ${format}; this one reads up to ${FORMAT_VERSION})`;
    throw new RoslinError("newer_format", `${why}. Upgrade Roslin to import it.`);
  }
  if (format >= 1 && digestOf(content) === sha256) return value;
  const fix = "Export it again. To change a goal, import it and use `resume --file`.";
  throw new RoslinError("bad_input", `${name} is damaged, or has been edited. ${fix}`);
}

function digestOf(content: object): string {
  const sorted = (_key: string, value: unknown) =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return createHash("sha256").update(JSON.stringify(content, sorted)).digest("hex");
}
