import type { CloneToWorker, WorkerServices } from "@roslin/agent";
import { RoslinError } from "@roslin/base";
import { type Handlers, type Item, type ListShape, type ListSource, unsuccessful } from "@roslin/protocol";
import type { CloneContext } from "../context.ts";

type Parser = typeof import("@roslin/goal-file/lists");
type Parsed = { items: Item[] } | { faults: string };

/** Reads lists for a clone: a lister's own, and those of `clone` calls. */
export function listCalls(
  { worker, assignment }: CloneContext,
  sandbox: Handlers<CloneToWorker>["sandbox"],
): Handlers<Pick<WorkerServices, "listItems" | "readItems">> {
  const read = async (source: ListSource): Promise<Parsed> => {
    if (source.type === "from") {
      // The clone, or the racers of the race, come first among a lister's predecessors.
      const { outcome } = assignment.predecessors.find(({ outcome }) => outcome.status === "succeeded") ?? {};
      return parse(({ parseResult }) => parseResult(outcome?.result ?? "", source, `The result of ${source.clone}`));
    }
    const { type, path } = source;
    const found = (await sandbox({ method: "readList", request: { path, isGlob: type === "glob" } })) as
      | { text: string }
      | { fault: string };
    if ("fault" in found) return { faults: found.fault };
    if (type === "glob") return parse(({ parseResult }) => parseResult(found.text, source, path));
    return parse((parser) => parser[type === "rows" ? "parseRows" : "parseLines"](found.text, source, path));
  };
  return {
    async listItems(source) {
      const parsed = await read(source);
      if ("faults" in parsed) return unsuccessful("failed", parsed.faults);
      const { key, clone, epoch } = assignment;
      return worker.supervisor("listed", { key, clone, epoch, ...parsed });
    },
    readItems({ each, fields }) {
      if (typeof each !== "string" || /^\s*\[/.test(each)) {
        const text = typeof each === "string" ? each : JSON.stringify(each);
        return parse(({ parseResult }) => parseResult(text, { fields }, "The list"));
      }
      return read({ type: /\.([ct]sv|jsonl?|ndjson)$/i.test(each) ? "rows" : "lines", path: each, fields });
    },
  };
}

/** Why a result cannot be read as a list of each of these shapes, or null if it can. */
export async function faultsInList(result: string, shapes: ListShape[]): Promise<string | null> {
  for (const shape of shapes) {
    const parsed = await parse(({ parseResult }) => parseResult(result, shape, "The result"));
    if ("faults" in parsed) return parsed.faults;
  }
  return null;
}

async function parse(work: (parser: Parser) => Item[]): Promise<Parsed> {
  try {
    return { items: work(await import("@roslin/goal-file/lists")) };
  } catch (error) {
    if (error instanceof RoslinError) return { faults: error.message };
    throw error;
  }
}
