import { writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf, RoslinError } from "@roslin/base";
import { type Context, isOnCluster } from "@roslin/daemon";
import { digestOf, type Goal, isLoopGpt, type Overrides, readGoal, readGoalData, readLoopGpt } from "@roslin/goal-file";
import type { Origin, ToolDefinition } from "@roslin/protocol";
import { errnoOf, installed, MAX_TEXT_BYTES, readTextFile } from "@roslin/system";
import { checkExport, type Export, isExport, MAX_EXPORT_BYTES } from "../export/format.ts";

/** A goal file, an Auto-GPT settings file, a LoopGPT agent, or an export. */
export function loadFile(context: Context, file: string, overrides?: Overrides, isChat = false): Goal | Export {
  const { cwd, env } = context;
  const path = resolve(cwd, file);
  const text = readTextFile(path, MAX_EXPORT_BYTES);
  const source = { file, path, local: { folder: dirname(path), cwd, env }, overrides, isChat };
  const json = jsonIn(text, file);
  if (isExport(json)) return checkExport(json, file);
  if (isLoopGpt(json)) return readLoopGpt(json, source);
  if (text.length > MAX_TEXT_BYTES)
    throw new RoslinError("too_large", `Cannot read ${path}: it is over the limit of 2 MiB.`);
  return readGoal({ ...source, text, isForCluster: isOnCluster(context) });
}

export function loadGoalFile(...source: Parameters<typeof loadFile>): Goal {
  const found = loadFile(...source);
  if (!isExport(found)) return found;
  throw new RoslinError(
    "bad_input",
    `${source[1]} is a whole export, and no goal file. Use \`roslin import\` or \`run\`.`,
  );
}

export function loadExport({ cwd }: Context, file: string): Export {
  return checkExport(jsonIn(readTextFile(resolve(cwd, file), MAX_EXPORT_BYTES), file), file);
}

/**
 * Parses a JSON file, and returns null for a text that is to be read as YAML. No error quotes it, since it may hold
 * keys.
 */
function jsonIn(text: string, file: string): unknown {
  if (!/^\s*\{/.test(text)) return null;
  try {
    return JSON.parse(text);
  } catch {
    if (!/^\s*\{\s*"(roslin|class)"|"api_key"/.test(text)) return null;
    throw new RoslinError("bad_input", `${file} is not whole: it is cut short, or damaged. Copy it again.`);
  }
}

/** A goal that a program has built. Only its items, their results and its `vars` are placeholders. */
export function goalFromData(context: Context, keys: object, functions: ToolDefinition[], overrides?: Overrides): Goal {
  const { cwd, env } = context;
  const source = {
    file: "goal",
    local: { folder: cwd, cwd, env },
    overrides,
    functions,
    isForCluster: isOnCluster(context),
  };
  return readGoalData(keys, source, /\{\s*((item|result)(\.[^{}]*)?|clone|vars\.\w+)\s*\}/);
}

/** A lead with no goal of its own, which waits to be told things. */
export function chatGoal(context: Context, file: string | undefined, overrides?: Overrides): Goal {
  if (file !== undefined) return loadGoalFile(context, file, overrides, true);
  const { cwd, env } = context;
  return readGoal({ text: "", file: "chat", local: { folder: cwd, cwd, env }, overrides, isChat: true });
}

/** The goal file that a swarm came from, if it has been edited since. */
export function editedFile({ file, digest }: Origin): string | null {
  try {
    return file !== null && !file.endsWith(".json") && digestOf(readTextFile(file)) !== digest ? file : null;
  } catch {
    // A file that has gone, or cannot be read, has no changes to adopt.
    return null;
  }
}

/** A goal in words, which are taken as they are. */
export function goalFromWords({ cwd, env }: Context, words: string, overrides?: Overrides): Goal {
  return readGoal({ text: textOfWords(words), file: "goal", local: { folder: cwd, cwd, env }, overrides });
}

/** The goal file that has only these words as its goal. */
export function textOfWords(words: string): string {
  if (words.trim() === "") throw new RoslinError("bad_input", "The goal is empty. Say what is to be done.");
  return `goal: ${JSON.stringify(words.replaceAll("${{", () => "$${{"))}\n`;
}

/** The comment by which editors find the JSON Schema of a goal file. */
export function schemaLink(): string {
  return `yaml-language-server: $schema=${pathToFileURL(installed("configs", "goal.schema.json")).href}`;
}

export function writeStarter({ cwd }: Context, file: string): void {
  const starter = readTextFile(installed("configs", "goals", "starter.yaml"));
  try {
    writeFileSync(
      resolve(cwd, file),
      starter.replace(/^.*/, () => `# ${schemaLink()}`),
      { flag: "wx" },
    );
  } catch (error) {
    const why = errnoOf(error) === "EEXIST" ? `${file} exists already` : `Cannot write ${file}: ${messageOf(error)}`;
    throw new RoslinError("bad_input", `${why}. Name another file.`, { cause: error });
  }
}
