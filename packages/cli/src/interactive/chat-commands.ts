import { type Chat, formatUsd, grouped, LEAD, listNames, RoslinError, type SwarmState } from "@roslin/client";
import type { Console } from "../console.ts";
import { statRows } from "../render/changes.ts";
import { paintPatch } from "../render/patch.ts";
import { describeTree } from "../render/swarm.ts";
import { table } from "../render/table.ts";
import { runShellCommand } from "./shell-command.ts";

/** What a command needs of the chat that it was typed in, be that at a terminal or piped. */
export interface ChatContext {
  chat: Chat;
  console: Console;
  /** Aborts when the user stops the command. */
  signal: AbortSignal;
  /** Throws, or waits, if the lead is working. */
  requireIdle(): Promise<void> | void;
  leave(): void;
}

interface ChatCommand {
  /** The first is the one that /help shows. */
  names: string[];
  /** How /help shows its arguments. Without this, it takes none. */
  args?: string;
  describe: string;
  run(context: ChatContext, args: string): Promise<void> | void;
}

const COMMANDS: ChatCommand[] = [
  { names: ["/diff"], describe: "show what has changed in the workspace", run: showDiff },
  { names: ["/undo"], describe: "take back the last turn that changed files", run: undo },
  { names: ["/cost"], describe: "show the tokens and dollars spent", run: showCost },
  { names: ["/model"], args: "[NAME]", describe: "show the model, or switch to another", run: chooseModel },
  { names: ["/compact"], describe: "replace the conversation with a summary", run: ({ chat }) => chat.compact() },
  { names: ["/clear"], describe: "forget the conversation", run: ({ chat }) => chat.compact({ clear: true }) },
  { names: ["/ps"], describe: "show the clones", run: showClones },
  { names: ["/stop"], args: "[NAME]", describe: "stop the lead's clones, or one", run: stopClones },
  { names: ["/help"], describe: "show this list", run: showHelp },
  { names: ["/exit", "/quit"], describe: "leave", run: ({ leave }) => leave() },
];

const OTHER_INPUT = [
  ["!COMMAND", "run it in your shell; the model sees it with your next message"],
  ["@PATH", "attach a file or a folder's listing to a message"],
  ["@NAME TEXT", "tell one of the lead's clones"],
];

const KEYS = [
  ["Esc, Ctrl-C", "stop the turn, or your command"],
  ["Alt-Enter", "break a line"],
  ["Ctrl-D", "leave"],
];

/** The command that a line gives, if any. Only the listed words are commands, so a message may begin with a path. */
export function findCommand(line: string): ((context: ChatContext) => Promise<void>) | undefined {
  const typed = line.trim();
  if (typed.startsWith("!"))
    return ({ chat, console, signal }) => runShellCommand(typed.slice(1).trim(), chat, console, signal);
  const [name = ""] = typed.split(/\s/, 1);
  const args = typed.slice(name.length).trim();
  const command = COMMANDS.find(({ names }) => names.includes(name));
  if (!command) return undefined;
  return async (context) => {
    if (args !== "" && !command.args) throw new RoslinError("bad_input", `${name} takes no argument. Type it alone.`);
    await command.run(context, args);
  };
}

/** The clones at work, other than the lead. */
export function childrenOf({ clones }: SwarmState): string[] {
  return [...clones].flatMap(([name, { outcome }]) => (outcome || name === LEAD ? [] : [name]));
}

async function showDiff({ chat, console }: ChatContext): Promise<void> {
  const { files, patch } = await chat.swarm.diff();
  if (files.length === 0) return console.note("No file has changed.");
  const { colors } = console.err;
  console.err.print([...paintPatch(patch, colors), "", ...table(statRows(files, colors))].join("\n"));
}

async function undo({ chat, console, requireIdle }: ChatContext): Promise<void> {
  await requireIdle();
  const { written, deleted, kept, saved } = await chat.undo();
  if (kept.length > 0) {
    const paths = listNames(kept.map(({ path }) => path));
    const fix = "Take back your own change first, or ask the lead to revert its own.";
    throw new RoslinError("conflict", `Nothing was undone: you have since changed the same lines of ${paths}. ${fix}`);
  }
  if (written.length + deleted.length === 0) console.note("There is nothing to undo.");
  if (written.length > 0) console.note(`Restored ${listNames(written)}.`);
  if (deleted.length > 0) console.note(`Deleted ${listNames(deleted)}.`);
  if (saved !== null) console.note(`What that replaced is saved in ${saved}`);
}

async function showCost({ chat, console }: ChatContext): Promise<void> {
  const { tokens, usd, estimated } = await chat.swarm.status();
  const { input, output, cached } = tokens;
  const used = `${grouped(input)} tokens in${cached > 0 ? ` (${grouped(cached)} cached)` : ""}, ${grouped(output)} out`;
  const cost = usd === null ? "price unknown" : formatUsd(usd);
  console.note(
    input + output === 0 ? "Nothing has been spent." : `${used}, ${cost}${estimated ? " (partly estimated)" : ""}.`,
  );
}

async function chooseModel({ chat, console, requireIdle }: ChatContext, name: string): Promise<void> {
  if (name === "") return console.note(`The model is ${await chat.model()}. /model NAME switches it.`);
  await requireIdle();
  await chat.switchModel(name);
  console.note(`The model is now ${await chat.model()}.`);
}

async function showClones({ chat, console: { err } }: ChatContext): Promise<void> {
  err.print(...describeTree(await chat.swarm.status(), err.colors, err.columns));
}

async function stopClones({ chat, console }: ChatContext, names: string): Promise<void> {
  const stopped: string[] = [];
  for (const clone of names === "" ? childrenOf(await chat.state()) : names.split(/\s+/))
    stopped.push(...(await chat.swarm.clone(clone).stop()).clones);
  console.note(stopped.length > 0 ? `Stopped ${listNames(stopped)}.` : "None of its clones is at work.");
}

function showHelp({ console }: ChatContext): void {
  const commands = COMMANDS.map(({ names: [name], args = "", describe }) => [`${name} ${args}`.trim(), describe]);
  if (console.isAttended) console.note("Type at any time: what you say reaches the model before its next request.");
  console.note(table([...commands, ...OTHER_INPUT, ...(console.isAttended ? KEYS : [])], "  ").join("\n"));
}
