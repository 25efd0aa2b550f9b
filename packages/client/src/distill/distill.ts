import { RoslinError } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import { toGoalKeys, toYaml } from "@roslin/goal-file";
import { type CloneSpec, itemVariables, needsCaller, type Step } from "@roslin/protocol";
import { activeTopLevel, type CloneState, cloneOf, type SwarmState } from "@roslin/state";
import { schemaLink } from "../goals/load.ts";
import { Secrets } from "../secrets.ts";
import { HANDOVER } from "./inputs.ts";
import { StepCollector } from "./step-collector.ts";
import { withVariables } from "./variables.ts";

/** Writes a goal file whose clones start with what worked in this swarm. Its paths are relative to `folder`. */
export async function distill(
  session: Session,
  typed: string,
  folder: string,
  warn: (text: string) => void,
): Promise<string> {
  const { swarm, state } = await session.find({ swarm: typed });
  if (state.spec.clones.some(({ isChat }) => isChat))
    throw new RoslinError("conflict", `${swarm} is a chat, which has no goal to repeat.`);
  if (!activeTopLevel(state).some(({ outcome }) => outcome?.status === "succeeded"))
    throw new RoslinError(
      "conflict",
      `No clone of ${swarm} has succeeded, so there is nothing to distill. See: roslin ps ${swarm}`,
    );
  const later = state.spec.groups?.find(({ patterns }) => patterns);
  if (later) {
    const why = `The work of ${later.name} follows from what other clones find, so steps that are recorded could go out of date.`;
    throw new RoslinError("conflict", `${swarm} cannot be distilled. ${why} To skip what is done, use "only_new".`);
  }
  if (needsCaller(state.spec))
    warn("A goal file cannot hold a program's functions, so those tools and refinements are left out.");
  const { branch } = state.spec.workspace;
  if (branch) warn(`The file names the branch ${branch}, as ${swarm} did. To run it beside that, add --branch NAME.`);

  const clones: CloneSpec[] = [];
  const nameOf = (name: string) => cloneOf(state, name).spec.race ?? name;
  for (const clone of activeTopLevel(state).filter((each) => representsItsRace(state, each))) {
    const spec = await distillClone(session, state, clone, warn);
    const members = (spec.afterGroups ?? []).flatMap((group) => [...(state.groups.get(group)?.members.keys() ?? [])]);
    clones.push({
      ...spec,
      name: nameOf(spec.name),
      race: null,
      after: [...new Set([...spec.after.map(nameOf), ...members])],
    });
  }

  const secrets = Secrets.of(state, session.context.env);
  const { origin } = state.spec;
  const keys = toGoalKeys({ ...secrets.conceal({ ...state.spec, limits: state.limits, clones }), origin }, folder);
  const heading = `What worked in ${swarm}. A model is asked only where a step or a check fails.`;
  return toYaml(withVariables(keys, warn), `${schemaLink()}\n${heading}`);
}

function representsItsRace({ races }: SwarmState, { spec }: CloneState): boolean {
  const race = races.get(spec.race ?? "");
  return !race || (race.winner ?? race.racers[0]) === spec.name;
}

async function distillClone(
  session: Session,
  state: SwarmState,
  clone: CloneState,
  warn: (text: string) => void,
): Promise<CloneSpec> {
  const { outcome, mail } = clone;
  // A single clone's item is only a text, so a row's fields become variables of its sandbox.
  const { ITEM: _, ...fields } = itemVariables(clone.spec);
  const sandbox = { ...clone.spec.sandbox, env: { ...clone.spec.sandbox.env, ...fields } };
  const spec = { ...clone.spec, sandbox, limits: clone.limits };
  const { name, check } = spec;
  if (outcome?.status !== "succeeded") {
    warn(`${name} has not succeeded, so it starts as it did before.`);
    return spec;
  }
  if (spec.agent) {
    warn(`${name} was run by an agent, whose edits cannot be repeated as steps. So it starts as it did before.`);
    return spec;
  }
  const collector = new StepCollector(spec);
  for await (const record of session.bus.journal(state.key, name).read()) collector.add(record);
  const ended = new Map(mail.flatMap((each) => (each.type === "job" ? [[each.job, each.exitCode] as const] : [])));

  const commands: Step[] = [];
  const started = new Set<string>();
  for (const step of collector.steps(ended)) {
    if (typeof step === "string" || "path" in step || step.action === "handover") {
      commands.push(step);
    } else if (step.action === "wait") {
      const names = step.names.filter((each) => started.delete(each));
      if (names.length > 0) commands.push({ action: "wait", names });
    } else if (state.clones.get(step.name)?.outcome?.status === "succeeded") {
      started.add(step.name);
      commands.push({ action: "clone", child: await distillClone(session, state, cloneOf(state, step.name), warn) });
    } else {
      warn(`${step.name} did not succeed, and is left out of ${name}'s steps.`);
    }
  }

  if (clone.steps === 0) return { ...spec, commands };
  // A result is the model's answer to what it saw, so it is never repeated. With no steps, the model is asked anyway.
  if (commands[0] === HANDOVER) commands.pop();
  const isHandedOver = commands.at(-1) === HANDOVER;
  if (commands.length === 0) warn(`${name} has no step to repeat, so its model will be asked again.`);
  else if (spec.result || isHandedOver)
    warn(`${name}'s model will be asked after its steps, for what no step can repeat.`);
  else if (check === null) warn(`${name} has no check, so only a step that fails will wake its model.`);
  if (spec.result && commands.length > 0 && !isHandedOver) commands.push(HANDOVER);
  return { ...spec, commands };
}
