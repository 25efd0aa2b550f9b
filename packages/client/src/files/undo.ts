import { existsSync } from "node:fs";
import { join } from "node:path";
import { RoslinError } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import { isHosted, type Span } from "@roslin/protocol";
import type { SwarmState } from "@roslin/state";
import { netChange, pull } from "@roslin/workspace";
import type { Undone, UndoOptions } from "../api/files.ts";
import { type Changes, changesOf } from "./diff.ts";
import { PullHistory } from "./pull-history.ts";

/** Takes a swarm's changes out of the user's folder, and keeps what the user has done there since. */
export async function undo(session: Session, typed: string, { last, keepMine }: UndoOptions): Promise<Undone> {
  const { key, swarm, state } = await session.find({ swarm: typed });
  const { home } = session.context;
  const { origin, path, branch } = state.spec.workspace;
  const history = new PullHistory(home, key);
  const folder = origin === null ? path : history.folderOf(state.spec);
  if (
    !state.rested &&
    !state.stalled &&
    [...state.clones.values()].some(({ outcome, spec }) => !outcome && !spec.isChat)
  )
    throw new RoslinError("conflict", `${swarm} is at work. First: roslin pause ${swarm}`);
  if (folder === null)
    throw new RoslinError(
      "conflict",
      `${swarm} was not run from a folder of this machine, so there is nothing to undo here.`,
    );
  if (branch !== undefined)
    throw new RoslinError(
      "conflict",
      `${swarm} has not changed ${folder}: its results are on a branch. Delete that with \`git branch -D\`.`,
    );

  const changes = await changesOf(session, state, null);
  const all = origin === null ? changes.spans : pulledSpans(state, changes, history.of(folder)?.snapshot);
  const spans = last ? all.slice(-1) : all;
  const { store } = changes;
  const { before, after, entangled } = await netChange(store, spans);
  const saved = unusedFolder(home.resultsOf(key));
  const options = { isProtected: (file: string) => entangled.includes(file), isPartial: keepMine, backUpIn: saved };
  const undone = await pull(store, folder, { before: after, after: before }, options);
  if (spans.length > 0 && (undone.kept.length === 0 || keepMine)) {
    // A period that is still open ends with the folder as it began, so it needs no note.
    const closed = spans.slice(0, changes.isOpen ? -1 : undefined).map((span) => span.after);
    if (origin === null) history.update({ undone: [...history.deliveries.undone, ...closed] });
    else history.note(folder, { snapshot: await published(changes, before, spans), clone: null });
  }
  return { swarm, folder, ...undone, saved: existsSync(saved) ? saved : null };
}

/** The changes that the folder has had, given the snapshot that it last sent or received. */
function pulledSpans({ spec, mergeQueue, base }: SwarmState, { spans }: Changes, held: string | undefined): Span[] {
  if (isHosted(spec.workspace)) return spans.map(({ before }) => ({ before, after: held ?? before }));
  const { landings } = mergeQueue;
  const at = landings.findLastIndex((landing) => landing.after === held || (landing.clone === null && held === base));
  return landings.slice(0, at + 1).filter(({ clone }) => clone !== null);
}

/** A later pull starts from this snapshot, so it has to be one that the broker has. */
async function published({ store }: Changes, snapshot: string, [first]: Span[]): Promise<string> {
  if (snapshot === first?.before || !first) return snapshot;
  const [tree = ""] = await store.treesOf(snapshot);
  return store.commit(tree, [first.before], "user");
}

function unusedFolder(parent: string): string {
  for (let count = 1; ; count++)
    if (!existsSync(join(parent, `before-undo-${count}`))) return join(parent, `before-undo-${count}`);
}
