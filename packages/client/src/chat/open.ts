import { RoslinError } from "@roslin/base";
import type { Context } from "@roslin/daemon";
import type { Goal } from "@roslin/goal-file";
import type { SwarmSummary } from "@roslin/protocol";
import type { ChatOptions } from "../api/chat.ts";
import { chatGoal } from "../goals/load.ts";
import { toOverrides } from "../goals/overrides.ts";
import { projectRepositoryOf } from "../project.ts";
import { resumeSwarm } from "../run/resume.ts";
import type { Run } from "../run/run.ts";
import { startSwarm } from "../run/start.ts";
import type { SharedSession } from "../shared-session.ts";

/** Reopens the chat of that name, or else the newest one with this goal's name and workspace, or starts one. */
export async function startOrReopenChat(
  shared: SharedSession,
  { name, file, new: isNew, ...options }: ChatOptions,
): Promise<Run> {
  const overrides = toOverrides(shared.context, options);
  const goal = chatGoal(shared.context, file, overrides);
  return shared.use(async (session) => {
    const found = (isNew ? [] : await session.list()).find((each) =>
      name === undefined ? isChatFor(goal, each) : each.swarm === name,
    );
    if (!found) return startSwarm(shared, goal, { name });
    const { swarm } = found;
    if (!found.chat) {
      const fix = `Talk to it with \`roslin tell ${swarm}\`, or choose another name.`;
      throw new RoslinError("conflict", `${swarm} is a swarm, but not a chat. ${fix}`);
    }
    const { flags } = (await session.find({ swarm })).state.spec.origin;
    if (
      (["sandbox", "approve"] as const).some((flag) => String(overrides[flag] ?? flags[flag]) !== String(flags[flag]))
    )
      throw new RoslinError(
        "conflict",
        `${swarm} began with another --sandbox or --approve, and keeps those. Add --new.`,
      );
    return resumeSwarm(shared, { swarm }, { ...options, file });
  });
}

/**
 * The `workspace` option for a chat that a user opens at a terminal. In a repository, with no option that settles it,
 * that is the workspace of the last chat there. If there is none, `offer` asks whether to work in the current folder.
 */
export async function chooseChatWorkspace(
  client: { context: Context; list(): Promise<SwarmSummary[]> },
  { workspace, file, name, new: isNew }: ChatOptions,
  offer: () => Promise<boolean>,
): Promise<string | undefined> {
  const { context } = client;
  if ((workspace ?? file ?? name) !== undefined || projectRepositoryOf(context.cwd, context.env) === null)
    return workspace;
  const here = chatGoal(context, undefined, { workspace: context.cwd });
  const usual = chatGoal(context, undefined);
  const last = (isNew ? [] : await client.list()).find((each) => isChatFor(here, each) || isChatFor(usual, each));
  const isHere = last ? isChatFor(here, last) : await offer();
  return isHere ? context.cwd : undefined;
}

function isChatFor({ spec }: Goal, { chat, goal, workspace }: SwarmSummary): boolean {
  return chat && goal === spec.name && workspace === spec.workspace.path;
}
