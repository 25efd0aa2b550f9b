import { createHash, randomUUID } from "node:crypto";
import { hasCode } from "@roslin/base";
import { decode, encode, type MemoryRecord, type MemoryStore, subjects } from "@roslin/protocol";
import type { Stream } from "./streams.ts";

const NAME_SLOT = "name";

/** The stored side of every namespace of memories. */
export class MemoryStores {
  constructor(private readonly stream: Stream) {}

  open(namespace: string): MemoryStore {
    const { stream } = this;
    const shelf = createHash("sha256").update(namespace).digest("hex").slice(0, 24);
    const everything = subjects.memory(shelf, "*");
    const store = (slot: string, record: MemoryRecord) =>
      stream.append(subjects.memory(shelf, slot), Buffer.from(encode(record)), { id: randomUUID() });
    let position = 0;
    let isNamed = false;
    return {
      async *read() {
        for await (const { data, sequence } of stream.read(everything, position)) {
          const record = readable(data);
          position = sequence;
          if (!record) continue;
          if (record.type === "named" || record.type === "cleared") isNamed = record.type === "named";
          yield record;
        }
      },
      async put(slot, record) {
        if (!isNamed) await store(NAME_SLOT, { type: "named", name: namespace });
        isNamed = true;
        await store(slot, record);
      },
      async clear() {
        await stream.purge(everything, (await store("cleared", { type: "cleared" })) ?? undefined);
        isNamed = false;
      },
    };
  }

  async names(): Promise<string[]> {
    const names: string[] = [];
    for (const subject of await this.stream.subjects(subjects.memory("*", NAME_SLOT))) {
      const stored = await this.stream.last(subject);
      const record = stored && readable(stored.data);
      if (record?.type === "named") names.push(record.name);
    }
    return names.sort();
  }
}

/** No memory depends on another, so a damaged one costs only itself. */
function readable(data: Uint8Array): MemoryRecord | null {
  try {
    return decode<MemoryRecord>(data);
  } catch (error) {
    if (hasCode(error, "corrupt")) return null;
    throw error;
  }
}
