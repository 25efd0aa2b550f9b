import { NO_FILES, type Snapshot, storageCodec } from "@roslin/protocol";

const PART_BYTES = 4 * 1024 * 1024;
/** A smaller pack is unpacked, or a long run would leave thousands for git to search. */
const LOOSE_BYTES = 256 * 1024;

export interface BlobStore {
  put(name: string, data: Uint8Array): Promise<void>;
  get(name: string): Promise<Uint8Array>;
}

/** A git pack in the broker, of the objects that its parents lack. It is split into `parts` blobs and a `tail`. */
interface StoredPack {
  parents: Snapshot[];
  parts: number;
  tail: Uint8Array;
}

/** The blob that has the pack's own name is stored last, so a pack is whole or absent. */
export async function putPack(blobs: BlobStore, name: string, parents: Snapshot[], pack: AsyncIterable<Uint8Array>) {
  let [chunks, bytes, parts] = [[] as Uint8Array[], 0, 0];
  for await (const chunk of pack) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes < PART_BYTES) continue;
    await blobs.put(`${name}-${parts++}`, Buffer.concat(chunks));
    [chunks, bytes] = [[], 0];
  }
  const stored: StoredPack = { parents, parts, tail: Buffer.concat(chunks) };
  await blobs.put(name, Buffer.from(storageCodec.encode(stored)));
}

export async function getPack(blobs: BlobStore, name: string) {
  const { parents, parts, tail } = storageCodec.decode<StoredPack>(await blobs.get(name)).body;
  async function* input() {
    for (let part = 0; part < parts; part++) yield await blobs.get(`${name}-${part}`);
    yield tail;
  }
  return { parents, isSmall: parts === 0 && tail.length <= LOOSE_BYTES, input: input() };
}

/** Copies these packs, and all those that they are based on. */
export async function copyPacks(from: BlobStore, to: BlobStore, names: string[]): Promise<void> {
  const wanted = new Set(names);
  for (const name of wanted) {
    if (name === NO_FILES) continue;
    const { parents, input } = await getPack(from, name);
    await putPack(to, name, parents, input);
    for (const parent of parents) wanted.add(parent);
  }
}
