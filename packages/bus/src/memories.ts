import { createHash, randomUUID } from "node:crypto";
import { hasCode, messageOf, RoslinError } from "@roslin/base";
import { type Envelope, type MemoryRecord, type MemoryStore, migrate, storageCodec, subjects } from "@roslin/protocol";
import type { Stream } from "./streams.ts";

const NAME_SLOT = "name";

/** Opens the stores of memories, one for each namespace. */
export class MemoryStores {
  constructor(private readonly stream: Stream) {}

  open(namespace: string): MemoryStore {
    const { stream } = this;
    const hash = createHash("sha256").update(namespace).digest("hex").slice(0, 24);
    const everything = subjects.memory(hash, "*");
    const store = (slot: string, record: MemoryRecord) =>
      stream.append(subjects.memory(hash, slot), Buffer.from(storageCodec.encode(record)), { id: randomUUID() });
    let position = 0;
    let isNamed = false;
    return {
      async *read() {
        for await (const { data, sequence } of stream.read(everything, position)) {
          const record = parseRecord(data);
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
      const record = stored && parseRecord(stored.data);
      if (record?.type === "named") names.push(record.name);
    }
    return names.sort();
  }
}

/**
 * No memory depends on another, so damaged bytes are skipped. An unknown event is an error, because it might withdraw
 * other memories.
 */
function parseRecord(data: Uint8Array): MemoryRecord | null {
  let envelope: Envelope<unknown>;
  try {
    envelope = storageCodec.decode(data);
  } catch (error) {
    if (hasCode(error, "corrupt")) return null;
    throw error;
  }
  try {
    return migrate("memory", envelope.body, envelope.v);
  } catch (cause) {
    throw new RoslinError("corrupt", `A stored memory cannot be read. ${messageOf(cause)}`, { cause });
  }
}
