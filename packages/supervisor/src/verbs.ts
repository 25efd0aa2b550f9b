import { randomUUID } from "node:crypto";
import { readGoal, readLimits } from "@roslin/goal-file";
import { type Handlers, type PersonCalls, RoslinError, suggest, viewSwarm } from "@roslin/protocol";
import * as z from "zod";
import { findClone, type Roster } from "./roster.ts";

export interface Backend {
  calls: Handlers<PersonCalls>;
  roster: Roster;
}

type Verb = (request: unknown, name: string, backend: Backend) => Promise<object>;

const word = z.string().max(4096);
const target = { swarm: word, clone: word.optional() };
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
    return run({ ...fields, id: `api/${name}/${fields.id ?? randomUUID()}` }, backend);
  };
}

const VERBS: Record<string, Verb> = {
  run: verb(
    { yaml: z.string(), name: word.optional(), vars: settings },
    async ({ id, yaml, name, vars }, { calls }) => {
      const { warnings, ...submission } = readGoal({
        text: yaml.replace(/\r\n?/g, "\n"),
        file: "goal",
        local: null,
        overrides: { vars },
      });
      const { swarm } = await calls.run({ id, name, submission });
      return { swarm, warnings };
    },
  ),

  ps: verb({ swarm: word.optional(), clone: word.optional() }, async ({ swarm, clone }, { roster }) => {
    if (swarm === undefined) return { swarms: roster.summaries() };
    const { state } = await roster.byName(swarm);
    const view = viewSwarm(state, Date.now());
    const only = clone === undefined ? null : findClone(state, clone).spec.name;
    return { ...view, clones: view.clones.filter(({ name }) => name === (only ?? name)) };
  }),

  tell: verb({ ...target, text: z.string() }, async (request, { calls }) => {
    const { swarm, clones } = await calls.tell(request);
    return { swarm, clones };
  }),

  pause: verb({ swarm: word }, (request, { calls }) =>
    calls.pause({ ...request, reason: "it was paused over the API" }),
  ),

  resume: verb({ ...target, failed: z.boolean().optional(), limits: settings }, async (request, { calls, roster }) => {
    const { swarm } = await calls.resume({ ...request, limits: readLimits(request.limits) });
    const { pause } = (await roster.byName(swarm)).state;
    if (pause?.cause !== "lost") return { swarm };
    throw new RoslinError("conflict", `${swarm} is still paused: ${pause.reason}. Run \`roslin resume ${swarm}\`.`);
  }),

  stop: verb(target, (request, { calls }) => calls.stop(request)),
};

export function perform(name: string, request: unknown, backend: Backend): Promise<object> {
  const found = Object.hasOwn(VERBS, name) ? VERBS[name] : undefined;
  if (!found) throw new RoslinError("not_found", `There is no verb "${name}". ${suggest(name, Object.keys(VERBS))}`);
  return found(request, name, backend);
}
