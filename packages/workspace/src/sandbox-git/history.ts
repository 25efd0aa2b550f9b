import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hasCode } from "@roslin/base";
import type { SourceRepository } from "@roslin/protocol";
import type { Env } from "@roslin/system";
import { Git } from "../git.ts";
import { type BlobStore, getPack, putPack } from "../packs.ts";
import { headOf, type Repository } from "../repository.ts";
import { forSandbox, readConfig } from "./config.ts";

/** Of a larger history, other machines get only the newest commit. */
const MAX_HISTORY_BYTES = 256 * 1024 * 1024;
/** A copy's files are stored byte for byte, on a disk that may not be like the user's. */
const NOT_FOR_COPIES =
  /^(filter\.|core\.(autocrlf|eol|filemode|ignorecase|symlinks)$|remote\..*\.(promisor|partialclonefilter)$)/;

/** What a copy needs to know of the repository that its files came from. */
export async function describeSource(repository: Repository): Promise<SourceRepository> {
  const { git, prefix, commonDir } = repository;
  const [head, settings] = await Promise.all([headOf(repository), readConfig(git)]);
  const file = join(commonDir, "shallow");
  const shallow = existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
  return { ...head, prefix, shallow, settings: forSandbox(settings).filter(([key]) => !NOT_FOR_COPIES.test(key)) };
}

/** Sends a commit's history to the broker, for copies on other machines. Returns the commits at which it is cut. */
export async function sendHistory({ git }: Repository, commit: string, blobs: BlobStore): Promise<string[]> {
  const bytes = await git.ask(["rev-list", "--disk-usage", "--objects", commit]);
  // A partial clone lacks old files, and then git gives no size.
  const cut = bytes !== null && Number(bytes) <= MAX_HISTORY_BYTES ? [] : [commit];
  const input = [...cut.map((oid) => `--shallow ${oid}`), commit, ""].join("\n");
  const pack = git.stream(["pack-objects", "--revs", "--missing=allow-any", "--stdout", "-q"], { input });
  await putPack(blobs, blobName(commit), [], pack);
  return cut;
}

/** Returns a folder of objects that holds the history, or null if none was sent. */
export async function fetchHistory(commit: string, blobs: BlobStore, folder: string, env: Env): Promise<string | null> {
  const completionFile = join(folder, "whole");
  if (!existsSync(completionFile)) {
    const pack = await getPack(blobs, blobName(commit)).catch((error) =>
      hasCode(error, "not_found") || hasCode(error, "corrupt") ? null : Promise.reject(error),
    );
    if (!pack) return null;
    await Git.own(folder, env).run(["index-pack", "--stdin"], { input: pack.input });
    writeFileSync(completionFile, "");
  }
  return join(folder, "objects");
}

function blobName(commit: string): string {
  return `history-${commit}`;
}
