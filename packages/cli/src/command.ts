import { type Client, RoslinError } from "@roslin/client";
import type { ArgumentsCamelCase, Argv } from "yargs";
import type { Console } from "./console.ts";
import type { Interrupts } from "./interrupt.ts";

export const EXIT = { succeeded: 0, failed: 1, badInput: 2, paused: 3 };

export interface Invocation {
  roslin: Client;
  console: Console;
  interrupts: Interrupts;
}

/** One command of the CLI. `run` returns the exit code. */
export interface Command<Args> {
  usage: string;
  describe: string;
  options(yargs: Argv<{ json: boolean | undefined }>): Argv<Args>;
  run(args: ArgumentsCamelCase<Args>, invocation: Invocation): Promise<number>;
}

export function defineCommand<Args>(command: Command<Args>): Command<unknown> {
  return command as Command<unknown>;
}

export const TARGET = { type: "string", demandOption: true, describe: "SWARM or SWARM/CLONE" } as const;

/** A flag that takes one text. Given twice, the last counts. */
export function textOption(describe: string) {
  return {
    type: "string",
    requiresArg: true,
    describe,
    coerce: (value: string | string[]) => [value].flat().at(-1),
  } as const;
}

/** A flag that takes KEY=VALUE, any number of times. */
export function pairsOption(flag: string, describe: string) {
  const split = (pair: string) => {
    const at = pair.indexOf("=");
    if (at < 1) throw new RoslinError("bad_input", `--${flag} takes KEY=VALUE, not "${pair}".`);
    return [pair.slice(0, at), pair.slice(at + 1)] as const;
  };
  const coerce = (value: string | string[]) => Object.fromEntries([value].flat().map(split));
  return { type: "string", requiresArg: true, describe, coerce } as const;
}
