import { Client, installedVersion, mapStrings, RoslinError, sanitize, toFailure } from "@roslin/client";
import * as dashboard from "@roslin/dashboard";
import yargs, { type Argv } from "yargs";
import { escapeArgs, refuseFlagsWithin, refuseHelpAfterText, unescapeArg, unescapeMessage } from "./argv.ts";
import { declareArgs, EXIT, type Invocation, textOption } from "./command.ts";
import { answer } from "./commands/answer.ts";
import { approve } from "./commands/approve.ts";
import { attach } from "./commands/attach.ts";
import { bisect } from "./commands/bisect.ts";
import { chat } from "./commands/chat.ts";
import { deny } from "./commands/deny.ts";
import { diff } from "./commands/diff.ts";
import { distill } from "./commands/distill.ts";
import { doctor } from "./commands/doctor.ts";
import { env } from "./commands/env.ts";
import { exportCommand } from "./commands/export.ts";
import { fork } from "./commands/fork.ts";
import { importCommand } from "./commands/import.ts";
import { init } from "./commands/init.ts";
import { logs } from "./commands/logs.ts";
import { mcp } from "./commands/mcp.ts";
import { runner, supervisor, worker } from "./commands/member.ts";
import { memory } from "./commands/memory.ts";
import { nodes } from "./commands/nodes.ts";
import { pause } from "./commands/pause.ts";
import { prune } from "./commands/prune.ts";
import { ps } from "./commands/ps.ts";
import { pull } from "./commands/pull.ts";
import { report } from "./commands/report.ts";
import { results } from "./commands/results.ts";
import { resume } from "./commands/resume.ts";
import { rm } from "./commands/rm.ts";
import { run } from "./commands/run.ts";
import { schedule } from "./commands/schedule.ts";
import { spawn } from "./commands/spawn.ts";
import { stop } from "./commands/stop.ts";
import { tell } from "./commands/tell.ts";
import { top } from "./commands/top.ts";
import { ui } from "./commands/ui.ts";
import { undo } from "./commands/undo.ts";
import { up } from "./commands/up.ts";
import { validate } from "./commands/validate.ts";
import { wait } from "./commands/wait.ts";
import { Console, type Streams } from "./console.ts";
import { withConsentToDotenv } from "./dotenv.ts";
import { Interrupts } from "./interrupt.ts";

/** The commands, under the headings of `roslin --help`. */
const COMMANDS = {
  "Start work": [run, chat, schedule, init, validate],
  Watch: [ps, top, ui, logs, wait, attach],
  Steer: [tell, approve, deny, answer, spawn, pause, resume, stop],
  "Review and take the results": [diff, results, report, pull, undo, bisect, fork],
  "Keep and clean up": [exportCommand, importCommand, distill, memory, rm, prune],
  "Run as a service or a cluster": [up, mcp, worker, supervisor, runner, nodes, env, doctor],
};

export interface CliProcess extends Streams {
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** The flags that any command may have. The last three are texts that need no quotes. */
type Common = { json?: boolean; envFile?: string; text?: string[]; feedback?: string[]; words?: string[] };

/** Runs one command line, and returns its exit code once all its output has been written. */
export async function runCli(given: CliProcess): Promise<number> {
  const console = new Console(given, given.env);
  const interrupts = new Interrupts();
  // Known before parsing, so that a mistake in the other flags is reported as JSON too.
  console.isJson = given.args.includes("--json");
  const exitCode = await dispatch(given, { console, interrupts }).catch((error) => reportError(error, console));
  await Promise.all([console.out.drained(), console.err.drained()]);
  interrupts.close();
  return exitCode;
}

async function dispatch({ args: words, cwd, env }: CliProcess, { console, interrupts }: Omit<Invocation, "roslin">) {
  refuseHelpAfterText(words);
  let exitCode = EXIT.succeeded;
  const parser = createParser(words);
  for (const command of Object.values(COMMANDS).flat()) {
    const declare = (own: Argv) => declareArgs(own, command);
    parser.command(command.usage, command.describe, declare, async (escaped) => {
      const args = mapStrings(escaped, unescapeArg);
      const { json, envFile, text, feedback, words: typed } = args as Common;
      refuseFlagsWithin(text ?? feedback ?? typed ?? [], words);
      console.isJson = json === true;
      const settings = { cwd, env, envFile, onProgress: console.note, onWarning: once(console.warn) };
      exitCode = await withConsentToDotenv(console, { cwd, env }, async () => {
        const roslin = new Client(settings, dashboard, true);
        return (
          (await command.run(args, { roslin, console, interrupts }).finally(() => roslin.close())) ?? EXIT.succeeded
        );
      });
    });
  }
  const print = (usage: string) => console.out.print(...(usage ? [withHeadings(usage)] : []));
  if (words.length === 0) parser.showHelp(print);
  else
    await parser
      .demandCommand(1, "Name a command")
      .parseAsync(escapeArgs(words), {}, (_error, _args, output) => print(output));
  return exitCode;
}

/** yargs lists all commands under one heading. */
function withHeadings(usage: string): string {
  const headings = new Map(Object.entries(COMMANDS).map(([heading, [first]]) => [first?.usage.split(" ")[0], heading]));
  return usage
    .replace("\nCommands:\n", "")
    .replace(/^ {2}roslin (\w+)/gm, (line, name) => (headings.has(name) ? `\n${headings.get(name)}:\n${line}` : line));
}

function createParser(words: string[]) {
  const parser = yargs()
    .scriptName("roslin")
    .usage("Run swarms of LLM agents in sandboxed terminals.\n\nUsage: $0 <command>")
    .option("json", { type: "boolean", describe: "Print JSON" })
    .option("env-file", textOption("Read this .env, which is your own, and not the folder's"))
    .parserConfiguration({ "dot-notation": false, "parse-positional-numbers": false })
    .locale("en")
    .version(installedVersion())
    .alias("help", "h")
    .strict()
    .recommendCommands()
    .exitProcess(false)
    .fail((message, error) => {
      throw message
        ? new RoslinError("bad_input", `${unescapeMessage(message).replace(/(?<![.?])$/, ".")} See: roslin --help`)
        : error;
    });
  // yargs lays out a command's help before it runs it, and wrapping that takes longer than most commands do.
  return words.length === 0 || words.some((word) => /^(--help|-h|help)$/.test(word)) ? parser : parser.wrap(null);
}

/** A start that is tried a second time reads its goal again, and would repeat that goal's warnings. */
function once(warn: (text: string) => void): (text: string) => void {
  const warned = new Set<string>();
  return (text) => warned.has(text) || (warned.add(text) && warn(text));
}

function reportError(error: unknown, console: Console): number {
  const failure = toFailure(error);
  const isBug = failure.code === "internal";
  if (console.isJson) console.result({ error: failure }, () => []);
  const text = (isBug && (error as Error).stack) || failure.message;
  console.err.print(`${console.err.colors.red("error:")} ${sanitize(text)}`);
  return isBug ? EXIT.failed : EXIT.badInput;
}
