import { Memo } from "@roslin/base";
import { type AssistantMessage, type Conflict, NO_FILES, type Snapshot, type Span } from "@roslin/protocol";
import { cloneOf, type RecordedStep, type StepChange, type SwarmState } from "@roslin/state";
import { merge, type Store, unresolved } from "@roslin/workspace";
import type { Suspect } from "./search.ts";

/** Who made a change. What is not known, or does not apply, is null. */
interface Author {
  clone: string | null;
  step: number | null;
  command: string | null;
  reply: AssistantMessage | null;
}

export interface Change extends Author, Suspect<Change> {
  span(): Promise<Span>;
}

interface Dependencies {
  state: SwarmState;
  /** Every landing of the swarm, those of children too, in order. Null stands for the user, whose files were sent again. */
  landings: { clone: string | null; snapshot: Snapshot }[];
  /** It has the swarm's snapshots, and keeps what it makes to itself. */
  store: Store;
  stepsOf(clone: string): Promise<RecordedStep[]>;
}

/**
 * A swarm's history, as suspects. Each step is checked `onto` all that had landed before its clone did. So a step that
 * is fine by itself, and breaks the check only together with others' work, is found too.
 */
export class Suspects {
  private readonly merges = new Memo<Snapshot>();

  constructor(private readonly deps: Dependencies) {}

  /** The work that a clone, or with null the user, has brought in with `snapshot`. */
  landing(clone: string | null, onto: Snapshot[], snapshot: Snapshot): Change {
    const author = { clone, step: null, command: null, reply: null };
    const parts = async () => (clone === null ? null : this.steps(clone, onto, snapshot));
    return this.change(author, onto, { after: snapshot, conflict: null }, parts);
  }

  private async steps(clone: string, onto: Snapshot[], snapshot: Snapshot): Promise<Change[]> {
    const brought = await this.deps.store.ancestorsOf(snapshot, onto);
    return (await this.deps.stepsOf(clone)).flatMap(({ number: step, reply, changes: all }) => {
      const changes = all.filter(({ after }) => brought.has(after));
      const author = { clone, step, command: null, reply };
      return changes
        .slice(-1)
        .map(({ after, conflict }) =>
          this.change(author, onto, { after, conflict }, () => this.partsOfStep(author, onto, changes)),
        );
    });
  }

  private async partsOfStep(author: Author & { clone: string }, onto: Snapshot[], changes: StepChange[]) {
    const parts: Change[] = [];
    for (const { before, after, isMerge, command, conflict } of changes) {
      if (isMerge) parts.push(...(await this.landingsIn(author.clone, [...onto, before], after)));
      // Conflict marks are nobody's work. A bad resolution is that of a later step.
      if (isMerge && conflict?.merged === after) continue;
      const files = { before: isMerge ? undefined : before, after, conflict };
      parts.push(this.change({ ...author, command }, onto, files, async () => null));
    }
    return parts;
  }

  /** The landings of a clone's children, its siblings and the user that a merge into its files has brought. */
  private async landingsIn(clone: string, onto: Snapshot[], merged: Snapshot): Promise<Change[]> {
    const { state, store, landings } = this.deps;
    const brought = await store.ancestorsOf(merged, onto);
    const parents = [clone, cloneOf(state, clone).parent];
    return landings
      .filter((each) => each.clone !== clone && parents.includes(each.clone && cloneOf(state, each.clone).parent))
      .filter(({ snapshot }) => brought.delete(snapshot))
      .map((each, at, all) => {
        const previous = all[at - 1]?.snapshot;
        return this.landing(each.clone, previous ? [...onto, previous] : onto, each.snapshot);
      });
  }

  /** Without `before`, its span is all that it adds to `onto`. */
  private change(
    author: Author,
    onto: Snapshot[],
    { before, after, conflict }: { before?: Snapshot; after: Snapshot; conflict: Conflict | null },
    parts: Change["parts"],
  ): Change {
    const { store } = this.deps;
    const merged = () => this.merged([...onto, after]);
    const span = async () => (before ? { before, after } : { before: await this.merged(onto), after: await merged() });
    return {
      ...author,
      parts,
      span,
      async tree() {
        const hasMarks = conflict && (await unresolved(store, conflict, after, false)).length > 0;
        return hasMarks ? null : ((await store.treesOf(await merged()))[0] ?? null);
      },
      async paths() {
        const { before, after } = await span();
        return (await store.changes(before, after)).map(({ path }) => path);
      },
    };
  }

  /** Merges snapshots in order. One that conflicts with those before it is taken by itself. */
  private merged(snapshots: Snapshot[]): Promise<Snapshot> {
    const { state, store } = this.deps;
    const theirs = snapshots.at(-1) ?? NO_FILES;
    return this.merges.get(snapshots.join(), async () => {
      if (snapshots.length <= 1) return theirs;
      const sides = {
        yours: await this.merged(snapshots.slice(0, -1)),
        theirs,
        origin: state.spec.workspace.origin ?? NO_FILES,
      };
      const { snapshot, conflicts } = await merge(store, sides, "bisect");
      return conflicts.length > 0 ? theirs : snapshot;
    });
  }
}
