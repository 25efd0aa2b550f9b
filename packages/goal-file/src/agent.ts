import { PRESETS } from "@roslin/acp/presets";
import { suggest } from "@roslin/base";
import type { AgentSpec } from "@roslin/protocol";
import * as z from "zod";
import { hinted } from "./hints.ts";
import { text, yesOrNo } from "./scalars.ts";
import { variables } from "./schema.ts";
import { list, refuse, section, shorthand } from "./shapes.ts";

/** The name of Roslin's own loop, for a race or for a clone that is not to take the file's agent. */
const OWN = "roslin";
const NAMES = [...Object.keys(PRESETS), OWN];

export const ONE_AGENT_ONLY = 'Name one agent, unless this is a "race".';

const settings = section({
  preset: hinted(z.string(), { enum: NAMES }),
  command: text,
  args: list(text),
  env: variables,
  login: yesOrNo,
});

/** Null is Roslin's own loop. */
export const agent = shorthand("preset", settings).transform((typed, context): AgentSpec | null => {
  const { args = [], env = {}, login = false } = typed;
  const name = typed.preset?.trim().toLowerCase();
  if (name === OWN || name === "none") return null;
  const preset = name !== undefined && Object.hasOwn(PRESETS, name) ? PRESETS[name] : undefined;
  if (name !== undefined && !preset)
    return refuse(
      context,
      `Unknown agent ${JSON.stringify(typed.preset)}. ${suggest(name, NAMES)} For any other, write {command: PROGRAM, args: […]}.`,
    );
  const command = typed.command?.trim() || preset?.command;
  if (!command) return refuse(context, 'An agent needs a "preset" or a "command".');
  if (/^[^/\s]+\s/.test(command)) return refuse(context, '"command" is one program. Put its arguments under "args".');
  if (preset?.protocols.length === 0 && !login)
    return refuse(
      context,
      `${name} speaks no protocol that Roslin can meter, so it needs its own login. Write {preset: ${name}, login: true}.`,
    );
  return { preset: name ?? null, command, args, env, login };
});

/** The value of a goal file that reads back as this agent. */
export function toAgentKeys({ preset, command, args, env, login }: AgentSpec): string | object {
  const own = {
    ...(command !== PRESETS[preset ?? ""]?.command && { command }),
    ...(args.length > 0 && { args }),
    ...(Object.keys(env).length > 0 && { env }),
    ...(login && { login }),
  };
  return preset && Object.keys(own).length === 0 ? preset : { ...(preset && { preset }), ...own };
}
