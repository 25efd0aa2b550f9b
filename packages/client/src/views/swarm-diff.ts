import { type Redactor, RoslinError } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import { isBranchPerClone } from "@roslin/protocol";
import type { SwarmState } from "@roslin/state";
import { diffStat, type Edit, editsIn, netChange } from "@roslin/workspace";
import { changesOf } from "../files/diff.ts";

/** As many as `editsIn` gives a diff for. */
const FILES_PER_PAGE = 50;

export interface DiffPage {
  files: Edit[];
  /** The place of its first file among all, from 0, and how many files a full page has. */
  from: number;
  size: number;
  /** The files and lines of all pages. */
  total: { files: number; added: number; removed: number };
}

/** If there are no longer `wanted` files, it gives the first page. */
export async function diffPageOf(
  session: Session,
  state: SwarmState,
  redactor: Redactor,
  wanted: number,
): Promise<DiffPage> {
  if (isBranchPerClone(state.spec.workspace))
    throw new RoslinError("conflict", `${state.name} has a separate branch for each clone. Open a clone's files.`);
  const { store, spans } = await changesOf(session, state, null);
  const span = await netChange(store, spans);
  const stats = await diffStat(store, span);
  const from = wanted > 0 && wanted < stats.length ? wanted : 0;
  const paths = new Set(stats.slice(from, from + FILES_PER_PAGE).map(({ path }) => path));
  const files = paths.size === 0 ? [] : await editsIn(store, span, (text) => redactor.text(text), paths);
  const sum = (key: "added" | "removed") => stats.reduce((lines, stat) => lines + (stat[key] ?? 0), 0);
  const total = { files: stats.length, added: sum("added"), removed: sum("removed") };
  return { files, from, size: FILES_PER_PAGE, total };
}
