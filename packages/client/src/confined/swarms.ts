import { listNames, RoslinError, suggest } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import type { SwarmSummary, Workspace } from "@roslin/protocol";
import { isWithin, realPathOf } from "@roslin/system";
import type { Boundary } from "./boundary.ts";
import type { Policy } from "./policy.ts";

/** How long after its end a swarm may still be closing its sandboxes. */
const CLOSING_MS = 600_000;

interface WorkspaceUse {
  swarm: string;
  workspace: Workspace;
}

/** The swarms that work in the folder. No other is listed, found or named in a suggestion. */
export class FolderSwarms {
  /** The workspaces of the changes that are under way, whose swarms may not be running yet. */
  private readonly changing = new Set<WorkspaceUse>();

  constructor(
    private readonly policy: Policy,
    private readonly boundary: Boundary,
  ) {}

  async list(session: Session): Promise<SwarmSummary[]> {
    const all = await session.list();
    if (this.policy.has("outside")) return all;
    const machine = session.context.home.machineId();
    // Another machine of a cluster may have a folder of the same name.
    const isHere = async ({ swarm, local }: SwarmSummary) =>
      local || (await session.find({ swarm }).catch(() => null))?.state.spec.workspace.machine === machine;
    const inFolder = all.filter(({ workspace }) => workspace !== null && this.boundary.holds(workspace));
    const areHere = await Promise.all(inFolder.map(isHere));
    return inFolder.filter((_, at) => areHere[at]);
  }

  /** The full name of a swarm that is given by its name, by its goal's name, or by a unique prefix. */
  async nameOf(session: Session, typed: string): Promise<string> {
    const all = await this.list(session);
    const names = all.map(({ swarm }) => swarm);
    const prefixed = names.filter((name) => typed !== "" && name.startsWith(typed));
    const found =
      names.find((name) => name === typed) ??
      all.find(({ goal }) => goal === typed)?.swarm ??
      (prefixed.length === 1 ? prefixed[0] : undefined);
    if (found !== undefined) return found;
    if (prefixed.length > 1)
      throw new RoslinError("bad_input", `"${typed}" could be ${listNames(prefixed)}. Give more of it.`);
    const fix = names.length > 0 ? suggest(typed, names) : "There are none yet: `run` starts one.";
    throw new RoslinError("not_found", `No swarm of ${this.boundary.root} is named "${typed}". ${fix}`);
  }

  /**
   * Does `work` unless another swarm's clones could change the workspace meanwhile. They could swap its folder for a
   * link, or plant a `.git` that Roslin would take for the user's, after it has been judged. So `work` does the judging.
   */
  async whileApart<T>(session: Session, swarm: string, workspace: Workspace, work: () => Promise<T>): Promise<T> {
    if (workspace.path === null || this.policy.has("host")) return work();
    const use = { swarm, workspace };
    const rival = [...this.changing].find((other) => other.swarm !== swarm && interfere(workspace, other.workspace));
    if (rival) throw tooClose(rival);
    this.changing.add(use);
    try {
      for (const { swarm: other, workspace: path, ended, kept } of await this.list(session)) {
        const mayRun = kept || ended === null || Date.now() - Date.parse(ended) < CLOSING_MS;
        if (other === swarm || !mayRun || path === null || !overlap(workspace.path, path)) continue;
        const { rested, spec } = (await session.find({ swarm: other })).state;
        if ((kept || !rested) && interfere(workspace, spec.workspace))
          throw tooClose({ swarm: other, workspace: spec.workspace });
      }
      return await work();
    } finally {
      this.changing.delete(use);
    }
  }
}

/** Only swarms that both work in copies of the very same folder can share it. */
function interfere(one: Workspace, other: Workspace): boolean {
  if (one.path === null || other.path === null || !overlap(one.path, other.path)) return false;
  return one.path !== other.path || one.origin === null || other.origin === null;
}

function overlap(one: string, other: string): boolean {
  const spellings = (path: string) => [path, realPathOf(path)];
  return spellings(one).some((a) => spellings(other).some((b) => isWithin(a, b) || isWithin(b, a)));
}

function tooClose({ swarm, workspace }: WorkspaceUse): RoslinError {
  const why =
    "Swarms can share a folder only if it is the workspace of each, and each works in copies, as with `branch`";
  const fix = "Wait for it, pause or stop it, or choose a workspace apart from it.";
  return new RoslinError("conflict", `${swarm} is at work in ${workspace.path}. ${why}. ${fix}`);
}
