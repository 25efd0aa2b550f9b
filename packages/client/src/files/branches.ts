import { join } from "node:path";
import { RoslinError } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import { goalOf, isHosted, NO_FILES, type Snapshot } from "@roslin/protocol";
import { cloneOf, type Landing, type SwarmState } from "@roslin/state";
import { type Env, flushDisk } from "@roslin/system";
import {
  branchesOf,
  CommitWriter,
  findRepository,
  hasCommit,
  isAncestor,
  isBranchName,
  isSha1,
  type Repository,
  requireIdentity,
  saveIn,
  setBranch,
  toText,
} from "@roslin/workspace";
import type { Pulled } from "../api/files.ts";
import { Secrets } from "../secrets.ts";
import { blockerOf, branchNameFor } from "./branch-names.ts";
import { PullHistory } from "./pull-history.ts";
import { landedWork, resultQueues } from "./results.ts";
import { storeOf } from "./send.ts";

interface BranchRequest {
  pattern: string;
  /** The user has just typed the name, so if it is taken they can choose another. */
  isChosenNow: boolean;
  /** One clone's files, instead of the swarm's results. */
  own: { clone: string; snapshot: Snapshot } | null;
}

/** Turns a swarm's results into commits in the repository around `folder`, and points branches at them. */
export async function pullBranches(session: Session, state: SwarmState, folder: string, request: BranchRequest) {
  const { home, env } = session.context;
  const { repository, base } = await repositoryFor(state, folder, env);
  const store = storeOf(session, state.key);
  const { redactor } = Secrets.of(state, env);
  const mask = <T extends { message: string }>(commit: T) => ({ ...commit, message: redactor.text(commit.message) });
  const pulled: Pick<Pulled, "branches" | "kept"> = { branches: [], kept: [] };
  const remote = await remoteOf(repository);
  const { origin, branch } = state.spec.workspace;

  for (const { owner, landings } of historiesOf(state, request.own)) {
    const name = branchNameFor(request.pattern, cloneOf(state, owner).spec);
    const writer = new CommitWriter(store, repository);
    let start = base;
    try {
      await writer.startFrom(base);
      // Without a branch, the clones started from the user's folder, and their work was tested with all that was there.
      if (branch === undefined) await writer.catchUp(origin ?? NO_FILES, state.createdAtMs);
      for (const landing of landings) {
        if (landing.clone === null) {
          start = landing.commit ?? start;
          await writer.moveOnto(start, landing.after, landing.atMs);
        } else {
          await writer.write(mask(landing), landing.parts.map(mask), landing.atMs);
        }
      }
    } finally {
      writer.close();
    }
    for await (const [{ path }, file] of store.contents([...writer.leftOut.values()]))
      pulled.kept.push({
        path: toText(path),
        beside: saveIn(join(home.resultsOf(state.key), "not-applied"), path, file),
      });
    if (writer.count === 0) continue;
    // Git does not flush loose objects, and a branch that pointed at empty ones would damage the repository.
    await flushDisk(repository.commonDir, env);
    const id = [repository.commonDir, name, owner, request.own !== null].join(" ");
    const placed = await place(
      repository,
      new PullHistory(home, state.key),
      { id, name, commit: writer.tip },
      request.isChosenNow,
    );
    pulled.branches.push({ name: placed, commit: writer.tip, base: start, commits: writer.count, remote });
  }
  return pulled;
}

async function repositoryFor({ name, spec }: SwarmState, folder: string, env: Env) {
  const source = spec.workspace.repository;
  const found = await findRepository(folder, env);
  const fix = "Pull it into a folder instead, with --to.";
  if (!source?.commit)
    throw new RoslinError("conflict", `${name} did not start from a commit, so it cannot have a branch. ${fix}`);
  if (!found || !isSha1(source.commit) || !(await hasCommit(found, source.commit))) {
    const why = `${name} started from the commit ${source.commit.slice(0, 12)}, which no repository in ${folder} has`;
    throw new RoslinError("bad_input", `${why}. Fetch it, or name a clone of that repository with --to.`);
  }
  await requireIdentity(found);
  return { repository: { ...found, prefix: source.prefix }, base: source.commit };
}

/** The history of each branch. `owner` is a clone whose name or item the branch may be named after. */
function historiesOf(state: SwarmState, own: BranchRequest["own"]): { owner: string; landings: Landing[] }[] {
  const { spec, mergeQueue, name } = state;
  const whole = (clone: string, after: Snapshot | null) => {
    const message = `${goalOf(cloneOf(state, clone).spec).trim() || `Add the work of ${name}`}\n\nRoslin-Clone: ${name}/${clone}`;
    const span = { before: spec.workspace.origin ?? NO_FILES, after: after ?? NO_FILES };
    return [
      { owner: clone, landings: [{ clone, ...span, message, parts: [], outputs: null, atMs: state.createdAtMs }] },
    ];
  };
  if (own) return whole(own.clone, own.snapshot);
  if (isHosted(spec.workspace)) return whole(spec.clones.at(-1)?.name ?? "", mergeQueue.head);
  return resultQueues(state).flatMap((queue) => {
    const [first] = landedWork([queue]);
    return first ? [{ owner: first.clone, landings: queue.landings }] : [];
  });
}

/** Returns the branch's name. Roslin moves a branch only forwards, and only if it made it and nobody has touched it. */
async function place(
  repository: Repository,
  history: PullHistory,
  { id, name, commit }: { id: string; name: string; commit: string },
  isChosenNow: boolean,
): Promise<string> {
  const existing = await branchesOf(repository);
  const earlier = history.deliveries.branches[id];
  const held = existing.get(earlier?.name ?? name);
  if (held && (held.commit === commit || (earlier && (await isAncestor(repository, commit, held.commit)))))
    return earlier?.name ?? name;

  const isOwn =
    earlier && held?.commit === earlier.commit && !held.worktree && (await isAncestor(repository, held.commit, commit));
  const blocker = isOwn ? undefined : blockerOf(name, existing.keys());
  if (blocker && isChosenNow && !earlier)
    throw new RoslinError(
      "conflict",
      `The branch ${blocker} exists, and Roslin never overwrites one. Choose another name.`,
    );
  const stem = name.startsWith(`${blocker}/`) ? name.replaceAll("/", "-") : name;
  let placed = isOwn ? earlier.name : stem;
  for (let count = 2; !isOwn && blockerOf(placed, existing.keys()); count++) placed = `${stem}-${count}`;
  if (!(await isBranchName(repository, placed)))
    throw new RoslinError(
      "bad_input",
      `Git does not allow a branch named "${placed}". Choose another name, with --branch.`,
    );
  await setBranch(repository, placed, commit, isOwn ? earlier.commit : "").catch(async (error) => {
    // Another command that follows the swarm may have just made the same branch.
    if ((await branchesOf(repository)).get(placed)?.commit !== commit) throw error;
  });
  history.update({ branches: { ...history.deliveries.branches, [id]: { name: placed, commit } } });
  return placed;
}

async function remoteOf({ git }: Repository): Promise<string | null> {
  const remotes = toText(await git.line(["remote"])).split("\n");
  return remotes.find((name) => name === "origin") ?? (remotes[0] || null);
}
