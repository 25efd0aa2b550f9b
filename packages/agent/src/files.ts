import {
  type FileAction,
  type FileChange,
  type FileResult,
  type ImagePart,
  type JournalEvent,
  type Miss,
  type Replacement,
  replacementsOf,
} from "@roslin/protocol";
import type { ProposedStep } from "./approval/consent.ts";
import { type Clone, done, hasSmallModel, intend, warn } from "./clone.ts";
import { withFolderGuides } from "./guidance.ts";
import { showAndLogImage } from "./images.ts";
import { describeAction } from "./memories.ts";

/** Reads or changes a file. `text` tells the model what happened. */
export async function actOnFile(
  clone: Clone,
  file: FileAction,
): Promise<{ result: FileResult; text: string; images?: ImagePart[] }> {
  const { action, path } = file;
  const { id } = intend(clone, null, file.action === "read" ? null : file);
  const result = await withFolderGuides(clone, (guides) => clone.sandbox("file", { id, file, guides }));
  const diff = result.state === "written" ? result.diff : undefined;
  clone.log({ type: "tool", msg: `${action} ${path}`, fields: { tool: action, path, state: result.state, diff } });
  if (result.state === "image") return { result, ...showAndLogImage(clone, result.image) };
  const text = describeResult(clone, file, result);
  if (result.state !== "read" && result.state !== "written") warn(clone, text);
  return { result, text };
}

function describeResult({ prompts }: Clone, file: FileAction, result: FileResult): string {
  const render = (section: string, view: object = {}) =>
    prompts.render(`files#${section}`, { ...file, ...result, ...view });
  if (result.state === "read") return render(file.detailed && result.nextColumn ? "long_line" : "read");
  if (result.state === "written") return [render("written"), render("changed")].filter(Boolean).join("\n");
  if (!("misses" in result && result.misses)) return render(result.state === "refused" ? result.why : result.state);

  const describeMiss = ({ edit, matches, lines, hasMoreLines, nearest, hint }: Miss) => {
    const view = { matches, hasMoreLines, onLines: lines?.join(", "), isExplained: Boolean(nearest ?? hint) };
    const differences = nearest?.differences.map((each) => ({ ...each, how: render(`differs-${each.kind}`) }));
    const parts = [
      "edits" in file && render("which_edit", { edit, count: file.edits.length }),
      render(matches > 1 ? "ambiguous" : "no_match", view),
      hint && render(`hint-${hint}`),
      nearest && render("nearest", { lines: nearest.lines, differences }),
    ];
    return parts.filter(Boolean).join("\n");
  };
  return [...result.misses.map(describeMiss), ...("edits" in file ? [render("no_edits")] : [])].join("\n\n");
}

/** Makes a change that the model has called for. */
export async function changeFile(clone: Clone, change: FileChange): Promise<JournalEvent> {
  const { result, text } = await actOnFile(clone, { ...change, detailed: !hasSmallModel(clone) });
  if (result.state !== "written") return done(text);
  const described = describeChange(change, clone.prompts.render("files#every_match"));
  const action = describeAction(clone, change.action, { ...change, change: described });
  return done(text, { kind: "executed", succeeded: true, waited: false, action, wrote: change.path });
}

export function proposeChange(change: FileChange): ProposedStep {
  const { action, path } = change;
  const commands = spellings(path).map((each) => `${action} ${JSON.stringify(each)}`);
  return { action: `${action} ${path}`, text: describeChange(change, "Every match:"), command: commands.join("\n") };
}

/** The path and each of its endings. A pattern of `approve` may name any of them. */
export function spellings(path: string): string[] {
  const parts: string[] = [];
  for (const part of path.split("/")) {
    if (part === "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return [path, ...parts.slice(-30).map((_, at, last) => last.slice(at).join("/"))];
}

/** `everyMatch` is the heading of a replacement that has `all`. */
function describeChange(change: FileChange, everyMatch: string): string {
  if (change.action === "write") return change.content;
  const prefixed = (sign: string, text: string) => `${sign} ${text.replaceAll("\n", `\n${sign} `)}`;
  const describe = ({ old, new: typed, all }: Replacement) =>
    [...(all ? [everyMatch] : []), prefixed("-", old), prefixed("+", typed)].join("\n");
  return replacementsOf(change).map(describe).join("\n\n");
}
