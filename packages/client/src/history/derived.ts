import { existsSync, readFileSync } from "node:fs";
import { isOnCluster, type Session } from "@roslin/daemon";
import { isLocal, type SwarmState } from "@roslin/state";
import { replaceFile } from "@roslin/system";
import { copyPacks } from "@roslin/workspace";

// A swarm that is made from another gets copies of all that it uses, so either can be removed without the other.

const HASH = /\b(?:[\da-f]{64}|[\da-f]{40})\b/g;

/** Gives the swarm that is to have `key` each blob and snapshot that `records` mention, and the use of the same folder. */
export async function copyFrom({ bus, context }: Session, original: SwarmState, key: string, records: unknown[]) {
  const [from, to] = [bus.blobs.of(original.key), bus.blobs.of(key)];
  const mentioned = new Set(records.flatMap((record) => JSON.stringify(record).match(HASH) ?? []));
  const names = (await bus.blobs.names(original.key)).filter((name) => mentioned.has(name.replace(/^history-/, "")));
  const isText = (name: string) => name.length === 64;
  for (const name of names.filter(isText)) await to.put(name, await from.get(name));
  await copyPacks(
    from,
    to,
    names.filter((name) => !isText(name)),
  );
  const grant = context.home.grantOf(original.key);
  if (existsSync(grant)) replaceFile(context.home.grantOf(key), readFileSync(grant, "utf8"));
}

/** What came from a cluster stays there, since a swarm host would run it with all of this machine's keys and files. */
export function staysLocal({ context }: Session, original: SwarmState): boolean {
  return isLocal(original) && !isOnCluster(context);
}
