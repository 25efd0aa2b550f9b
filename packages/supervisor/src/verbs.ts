import { randomUUID } from "node:crypto";
import { RoslinError, suggest } from "@roslin/base";
import { NotReady } from "@roslin/bus";
import { readGoal, readLimits } from "@roslin/goal-file";
import type { Handlers, Receipt, Reply, Target, UserCalls } from "@roslin/protocol";
import { narrowView, viewSwarm, whyStillPaused } from "@roslin/state";
import * as z from "zod";
import type { SwarmRegistry } from "./registry.ts";

export interface Backend {
  calls: Handlers<UserCalls>;
  registry: SwarmRegistry;
}

type Verb = (request: unknown, name: string, backend: Backend) => Promise<object>;

const word = z.string().max(4096);
const target = { swarm: word, clone: word.optional() };
const asker = { ...target, question: z.int().min(1).optional() };
const settings = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String)).optional();

/** Every verb takes an optional `id`, which makes the request safe to repeat. */
function verb<Shape extends z.ZodRawShape>(
  shape: Shape,
  run: (request: z.output<z.ZodObject<Shape>> & { id: string }, backend: Backend) => object | Promise<object>,
): Verb {
  const id = z.union([z.string().min(1).max(200), z.number()], { error: "expected a string of up to 200 characters" });
  const schema = z.strictObject({ ...shape, id: id.optional() });
  return async (request, name, backend) => {
    const parsed = schema.safeParse(request);
    if (!parsed.success) {
      const faults = parsed.error.issues.slice(0, 5).map(({ path, message }) => [...path, message].join(": "));
      throw new RoslinError(
        "bad_input",
        `${faults.join("; ")}. ${name} takes: ${Object.keys(schema.shape).join(", ")}.`,
      );
    }
    const fields = parsed.data as z.output<z.ZodObject<Shape>> & { id?: string | number };
    // A client of the API chooses its own timeout, and gets one answer.
    for (;;) {
      try {
        return await run({ ...fields, id: `api/${name}/${fields.id ?? randomUUID()}` }, backend);
      } catch (error) {
        if (!(error instanceof NotReady)) throw error;
      }
    }
  };
}

const VERBS: Record<string, Verb> = {
  run: verb(
    { yaml: z.string(), name: word.optional(), vars: settings },
    async ({ id, yaml, name, vars }, { calls }) => {
      const { warnings, spec, blobs, notify } = readGoal({
        text: yaml.replace(/\r\n?/g, "\n"),
        file: "goal",
        local: null,
        overrides: { vars },
      });
      const { swarm } = await calls.run({ id, name, submission: { spec, blobs }, notify });
      return { swarm, warnings };
    },
  ),

  ps: verb({ swarm: word.optional(), clone: word.optional() }, async ({ swarm, clone }, { registry }) => {
    if (swarm === undefined) return { swarms: registry.summaries() };
    const { state, clone: only } = await registry.find({ swarm, clone });
    return narrowView(viewSwarm(state, Date.now()), only?.spec.name ?? null);
  }),

  tell: verb({ ...target, text: z.string(), now: z.boolean().optional() }, async (request, { calls }) =>
    published(await calls.tell(request)),
  ),

  spawn: verb(
    {
      swarm: word,
      name: word,
      goal: z.string(),
      role: word.optional(),
      check: z.string().optional(),
      model: word.optional(),
    },
    async ({ id, swarm, ...clone }, { calls }) => published(await calls.addClone({ id, swarm, clone })),
  ),

  approve: verb(
    { ...asker, next: z.int().min(1).optional(), always: z.boolean().optional() },
    ({ next = 1, always, ...request }, backend) =>
      reply(request, { type: "approved", covers: always ? "all" : next }, backend),
  ),

  deny: verb({ ...asker, feedback: z.string().optional() }, ({ feedback = "", ...request }, backend) =>
    reply(request, { type: "denied", feedback }, backend),
  ),

  answer: verb({ ...asker, text: z.string() }, ({ text, ...request }, backend) =>
    reply(request, { type: "answered", from: null, text }, backend),
  ),

  pause: verb(target, (request, { calls }) => calls.pause({ ...request, reason: "it was paused over the API" })),

  resume: verb(
    {
      ...target,
      failed: z.boolean().optional(),
      limits: settings,
      goal: z.string().optional(),
      check: z.string().optional(),
    },
    async ({ goal, check, ...request }, { calls, registry }) => {
      if (check !== undefined && goal === undefined) throw new RoslinError("bad_input", 'A "check" needs a "goal".');
      const revision = goal === undefined ? undefined : { type: "words" as const, goal, check: check?.trim() || null };
      const limits = readLimits(request.limits);
      const { state, clone } = await registry.find(request);
      const isUnchanged = !revision && !request.failed && !state.seen.has(request.id);
      const why = isUnchanged && whyStillPaused(state, clone?.spec.name ?? null, limits);
      if (why) throw new RoslinError("conflict", why);
      const { swarm } = await calls.resume({ ...request, limits, revision });
      const { pause } = (await registry.byName(swarm)).state;
      if (pause?.cause !== "lost") return { swarm };
      throw new RoslinError("conflict", `${swarm} is still paused: ${pause.reason}. Run \`roslin resume ${swarm}\`.`);
    },
  ),

  stop: verb(target, (request, { calls }) => calls.stop(request)),
};

async function reply(request: Target & { id: string; question?: number }, reply: Reply, { calls }: Backend) {
  return published(await calls.reply({ ...request, reply }));
}

function published<T extends Receipt>({ needsHost: _private, ...receipt }: T): object {
  return receipt;
}

export function perform(name: string, request: unknown, backend: Backend): Promise<object> {
  const found = Object.hasOwn(VERBS, name) ? VERBS[name] : undefined;
  if (!found) throw new RoslinError("not_found", `There is no verb "${name}". ${suggest(name, Object.keys(VERBS))}`);
  return found(request, name, backend);
}
