import { createContext, installedVersion, mapStrings, RoslinError, toFailure } from "@roslin/client";
import { Roslin } from "@roslin/library";
import yargs from "yargs";
import { refuseFlagsWithin, refuseHelpAfterText, shield, unshield, unshieldMessage } from "./argv.ts";
import { EXIT, textOption } from "./command.ts";
import { answer } from "./commands/answer.ts";
import { approve } from "./commands/approve.ts";
import { attach } from "./commands/attach.ts";
import { chat } from "./commands/chat.ts";
import { deny } from "./commands/deny.ts";
import { distill } from "./commands/distill.ts";
import { doctor } from "./commands/doctor.ts";
import { env } from "./commands/env.ts";
import { exportCommand } from "./commands/export.ts";
import { importCommand } from "./commands/import.ts";
import { init } from "./commands/init.ts";
import { logs } from "./commands/logs.ts";
import { runner, supervisor, worker } from "./commands/member.ts";
import { memory } from "./commands/memory.ts";
import { nodes } from "./commands/nodes.ts";
import { pause } from "./commands/pause.ts";
import { ps } from "./commands/ps.ts";
import { pull } from "./commands/pull.ts";
import { report } from "./commands/report.ts";
import { resume } from "./commands/resume.ts";
import { rm } from "./commands/rm.ts";
import { run } from "./commands/run.ts";
import { spawn } from "./commands/spawn.ts";
import { stop } from "./commands/stop.ts";
import { tell } from "./commands/tell.ts";
import { top } from "./commands/top.ts";
import { ui } from "./commands/ui.ts";
import { up } from "./commands/up.ts";
import { validate } from "./commands/validate.ts";
import { wait } from "./commands/wait.ts";
import { Console, sanitize } from "./console.ts";
import { withConsentToDotenv } from "./dotenv.ts";

const COMMANDS = [
  run,
  chat,
  ps,
  top,
  ui,
  logs,
  tell,
  approve,
  deny,
  answer,
  attach,
  spawn,
  pause,
  resume,
  stop,
  wait,
  rm,
  memory,
  pull,
  report,
  exportCommand,
  importCommand,
  distill,
  up,
  worker,
  supervisor,
  runner,
  nodes,
  env,
  init,
  validate,
  doctor,
];

const words = process.argv.slice(2);

const console = new Console(process.env);
// Known before parsing, so that a mistake in the other flags is reported as JSON too.
console.isJson = words.includes("--json");
let exitCode = EXIT.succeeded;

const parser = yargs(shield(words))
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
      ? new RoslinError("bad_input", `${unshieldMessage(message).replace(/(?<![.?])$/, ".")} See: roslin --help`)
      : error;
  });
// yargs lays out a command's help before it runs it, and wrapping that takes longer than most commands do.
if (words.length > 0 && !words.some((word) => /^(--help|-h|help)$/.test(word))) parser.wrap(null);
/** What any command may have. The last three are texts that need no quotes. */
type Common = { json?: boolean; envFile?: string; text?: string[]; feedback?: string[]; words?: string[] };

for (const command of COMMANDS) {
  parser.command(command.usage, command.describe, command.options, async (shielded) => {
    const args = mapStrings(shielded, unshield);
    const { json, envFile, text, feedback, words: typed } = args as Common;
    refuseFlagsWithin(text ?? feedback ?? typed ?? [], words);
    console.isJson = json === true;
    const onProgress = (text: string) => console.note(text);
    exitCode = await withConsentToDotenv(console, async () => {
      const context = createContext(process.cwd(), process.env, onProgress, envFile);
      const roslin = new Roslin({ envFile, onProgress, onWarning: (text) => console.warn(text) });
      return command.run(args, { roslin, context, console }).finally(() => roslin.close());
    });
  });
}

async function main(): Promise<never> {
  try {
    refuseHelpAfterText(words);
    if (words.length === 0) parser.showHelp("log");
    else await parser.demandCommand(1, "Name a command").parseAsync();
  } catch (error) {
    const failure = toFailure(error);
    const isBug = failure.code === "internal";
    if (console.isJson) console.result({ error: failure }, () => []);
    console.err.print(
      `${console.err.colors.red("error:")} ${sanitize((isBug && (error as Error).stack) || failure.message)}`,
    );
    exitCode = isBug ? EXIT.failed : EXIT.badInput;
  }
  await Promise.all([console.out.drained(), console.err.drained()]);
  process.exit(exitCode);
}

void main();
