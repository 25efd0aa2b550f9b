import { type Client, RoslinError } from "@roslin/client";
import type { ArgumentsCamelCase, Argv, InferredOptionTypes, Options, PositionalOptions } from "yargs";
import type { Console } from "./console.ts";
import type { Interrupts } from "./interrupt.ts";

export const EXIT = { succeeded: 0, failed: 1, badInput: 2, paused: 3 };

export interface Invocation {
  roslin: Client;
  console: Console;
  interrupts: Interrupts;
}

type ArgSpecs = Record<string, Options & PositionalOptions>;

export interface Command<Specs extends ArgSpecs = ArgSpecs> {
  usage: string;
  describe: string;
  /** Those that `usage` names are positional, and the rest are flags. */
  args?: Specs;
  /** Returns the exit code, or nothing for success. */
  run(args: ArgumentsCamelCase<InferredOptionTypes<Specs>>, invocation: Invocation): Promise<number> | Promise<void>;
}

export function defineCommand<const Specs extends ArgSpecs>(command: Command<Specs>): Command {
  return command as Command;
}

export function declareArgs(parser: Argv, { usage, args = {} }: Command): void {
  const positional: string[] = usage.match(/(?<=[<[])\w+/g) ?? [];
  for (const [name, spec] of Object.entries(args)) {
    if (positional.includes(name)) parser.positional(name, spec);
    else parser.option(name, spec);
  }
}

export const REQUIRED = { type: "string", demandOption: true } as const;
export const TARGET = { ...REQUIRED, describe: "SWARM or SWARM/CLONE" } as const;

/** A flag that takes one text. Given twice, the last counts. */
export function textOption(describe: string) {
  return {
    type: "string",
    requiresArg: true,
    describe,
    coerce: (value: string | string[]) => [value].flat().at(-1),
  } as const;
}

/** The flag `--at`, which takes the number of a clone's step. */
export function stepOption(describe: string) {
  const coerce = (value: string | string[]) => {
    const typed = [value].flat().at(-1)?.trim() ?? "";
    if (/^\d+$/.test(typed)) return Number(typed);
    throw new RoslinError("bad_input", `--at takes the number of a step, not "${typed}".`);
  };
  return { ...textOption(describe), coerce } as const;
}

/** A flag that takes a text, any number of times. */
export function listOption(describe: string) {
  return { type: "string", requiresArg: true, describe, coerce: (value: string | string[]) => [value].flat() } as const;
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
