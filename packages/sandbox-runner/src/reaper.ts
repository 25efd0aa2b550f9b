import { SANDBOX_KINDS } from "@roslin/protocol";
import { SandboxKinds } from "./kinds/index.ts";

// Started by `Watchdog`, with a kind and the name of the runner that died.
const [name, runner] = process.argv.slice(2);
const kind = SANDBOX_KINDS.find((each) => each === name);
if (kind && runner) void new SandboxKinds({ env: process.env, progress: console.error }).all[kind].reap?.(runner);
