import { existsSync } from "node:fs";
import { constants, open, readdir, stat } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import { messageOf, type Redactor } from "@roslin/base";
import { INLINE_CHARS } from "@roslin/protocol";
import { decodeText, isWithin, realPathOf } from "@roslin/system";
import type { Attachment } from "./message.ts";

const MAX_MENTIONS = 10;
/** Far more than a message holds, so that this cut falls in no secret of the part that is sent. */
const READ_BYTES = INLINE_CHARS * 16;
/** `@path` or `@"a path"`, at the start of a word. So an e-mail address is none. */
const MENTION = /(?<=^|[\s([])@(?:"([^"\n]+)"|(\S+))/g;
/** A path in which some name starts with a dot. */
const DOTTED = /(^|\/)\.(?!\.(\/|$))/;

/** A chat's workspace, as this machine has it. */
export interface LocalWorkspace {
  folder: string;
  /** The files and folders that no model may read. */
  hidden: string[];
  redactor: Redactor;
}

export type Mention = { path: string; attachment: Attachment } | { path: string; refusal: string };

/** Reads the files and folders that `text` names with "@". A word that names nothing is no mention. */
export function readMentions(text: string, workspace: LocalWorkspace): Promise<Mention[]> {
  const paths = new Set(
    [...text.matchAll(MENTION)].flatMap(([, quoted, word = ""]) => {
      const spellings = quoted ? [quoted] : [word, word.replace(/[.,;:!?)\]'"]+$/, "")];
      return spellings.find((path) => path !== "" && existsSync(resolve(workspace.folder, path))) ?? [];
    }),
  );
  return Promise.all(
    [...paths].map(async (path, at): Promise<Mention> => {
      if (at >= MAX_MENTIONS)
        return { path, refusal: `A message can attach ${MAX_MENTIONS} files. Send it in another.` };
      return readMention(path, workspace).catch((error) => ({ path, refusal: messageOf(error) }));
    }),
  );
}

async function readMention(path: string, workspace: LocalWorkspace): Promise<Mention> {
  const named = resolve(workspace.folder, path);
  const real = realPathOf(named);
  if (!isWithin(real, realPathOf(workspace.folder)))
    return { path, refusal: "It leads outside the workspace. Copy it in, or paste its text." };
  if (isHidden(real, workspace) || DOTTED.test(relative(workspace.folder, named)))
    return { path, refusal: "It is hidden, and may hold secrets. Paste the part that you mean." };
  const found = await stat(real);
  if (!found.isDirectory() && !found.isFile()) return { path, refusal: "It is neither a file nor a folder." };
  const [about, text] = found.isFile()
    ? [`The file ${path}`, await readStart(real)]
    : [`The names in the folder ${path}`, await list(real, workspace)];
  return { path, attachment: { about, text: workspace.redactor.text(text).trimEnd(), keep: "start" } };
}

function isHidden(real: string, { folder, hidden }: LocalWorkspace): boolean {
  const root = realPathOf(folder);
  if (DOTTED.test(relative(root, real))) return true;
  // A workspace may itself lie in a hidden folder, such as Roslin's home.
  return hidden.map(realPathOf).some((path) => isWithin(real, path) && !isWithin(root, path));
}

async function readStart(real: string): Promise<string> {
  // A clone may have put a link or a pipe in the file's place since it was checked.
  const file = await open(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(READ_BYTES) }).finally(() => file.close());
  return decodeText(buffer.subarray(0, bytesRead), "It", bytesRead === READ_BYTES);
}

async function list(real: string, workspace: LocalWorkspace): Promise<string> {
  const entries = await readdir(real, { withFileTypes: true });
  return entries
    .filter(({ name }) => !isHidden(join(real, name), workspace))
    .map((entry) => entry.name + (entry.isDirectory() ? "/" : ""))
    .sort()
    .join("\n");
}
