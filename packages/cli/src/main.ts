import { runCli } from "./cli.ts";

const { argv, env, stdout, stderr } = process;
// Opening standard input costs time, and most commands never read it.
const streams = { stdin: () => process.stdin, stdout, stderr };
void runCli({ args: argv.slice(2), cwd: process.cwd(), env, ...streams }).then((exitCode) => process.exit(exitCode));
