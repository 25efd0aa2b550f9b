import type { CloneToWorker, WorkerServices } from "@roslin/agent";
import { RoslinError } from "@roslin/base";
import type { Handlers, Item, ListSource, ListText } from "@roslin/protocol";
import type { CloneContext } from "../context.ts";

type Parser = typeof import("@roslin/goal-file/lists");
type Parsed = { items: Item[] } | { faults: string };

/** Reads lists for a clone: a lister's own, a planner's result, and those of `clone` calls. */
export function listCalls(
  { worker, assignment, ref, log }: CloneContext,
  sandbox: Handlers<CloneToWorker>["sandbox"],
): Handlers<Pick<WorkerServices, "listItems" | "readItems" | "validateList">> {
  const read = async (source: ListSource): Promise<Parsed> => {
    if (source.type === "from") {
      // The clone, or the racers of the race, come first among a lister's predecessors.
      const { outcome } = assignment.predecessors.find(({ outcome }) => outcome.status === "succeeded") ?? {};
      return parse(({ parseResult }) => parseResult(outcome?.result ?? "", source, `The result of ${source.clone}`));
    }
    const { type, path, initial } = source;
    const request = { path, isGlob: type === "glob" };
    const found = (await sandbox({ method: "readList", request })) as ListText;
    const isIgnored = "fault" in found && found.isMissing && assignment.sandbox.workspace.origin !== null;
    const stored = isIgnored && initial && worker.endpoints.redactor.text(await worker.text(assignment.key, initial));
    const text = "text" in found ? found.text : stored;
    if (typeof text !== "string") return { faults: "fault" in found ? found.fault : "" };
    const parser = ({ glob: "parseResult", rows: "parseRows", lines: "parseLines" } as const)[type];
    return parse((parsers) => parsers[parser](text, source, path));
  };
  return {
    async listItems(source) {
      const outcome = await worker.supervisor("listed", { ...ref, list: await read(source) });
      if (outcome.result) log({ type: "notice", msg: `read its list: ${outcome.result}` });
      return outcome;
    },
    async validateList({ text, by }) {
      const rule = by === "plan" ? "any" : assignment.reopening === "mail" ? "none" : "no prose";
      const result = worker.endpoints.redactor.text(text);
      for (const shape of assignment.spec.feeds ?? []) {
        const parsed = await parse(({ parseResult }) => parseResult(result, shape, "The result", rule));
        if ("faults" in parsed) return parsed.faults;
      }
      return null;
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

async function parse(work: (parser: Parser) => Item[]): Promise<Parsed> {
  try {
    return { items: work(await import("@roslin/goal-file/lists")) };
  } catch (error) {
    if (error instanceof RoslinError) return { faults: error.message };
    throw error;
  }
}
