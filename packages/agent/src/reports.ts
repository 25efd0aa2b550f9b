import { clip, listNames } from "@roslin/base";
import { INLINE_CHARS, type Report } from "@roslin/protocol";
import { inlineOrAttach } from "./attachments.ts";
import { type Clone, scaleToModel } from "./clone.ts";
import { describeOutcome, describeUnmerged, receiveOutputs } from "./outcomes.ts";

/** The least that a row shows of a result or a reason. */
const CELL_CHARS = 160;
/** A failed clone's files are written out only if it is among this many first rows. */
const MAX_UNMERGED = 10;
const ORDER = ["failed", "stopped", "skipped", "succeeded"];

/** Tells the model how other clones have ended: one by one, except for the members of lists, which make a table. */
export async function describeReports(clone: Clone, reports: Report[]): Promise<string> {
  const texts: string[] = [];
  for (const { name, outcome, group } of reports) if (!group) texts.push(await describeOutcome(clone, name, outcome));
  const rows = reports.filter(({ group }) => group);
  const table = rows.length > 0 && (await tabulate(clone, rows));
  return [await inlineOrAttach(clone, "outcomes.md", texts.join("\n\n")), table].filter(Boolean).join("\n\n");
}

/** The notes that wait for the model, as one text, in which the outcomes of lists' members make a table. */
export async function describeNews(clone: Clone): Promise<string> {
  const { notes, cursor } = clone.journal.state;
  const senders = new Set(notes.map(({ kind, from }) => kind === "outcome" && from));
  const rows = new Map<unknown, Report>();
  for (const { number, mail } of clone.mailbox.known(0))
    if (number <= cursor && mail.type === "outcome" && mail.group && senders.has(mail.from))
      rows.set(mail.from, { ...mail, name: mail.from });
  // One outcome alone is clearer as its own note.
  if (rows.size === 1) rows.clear();
  const others = notes.filter(({ kind, from }) => kind !== "outcome" || !rows.has(from));
  const names = new Set([...clone.journal.state.children.keys(), ...rows.keys()]);
  const inOrder = [...names].flatMap((name) => rows.get(name) ?? []);
  const table = inOrder.length > 0 ? [await tabulate(clone, inOrder)] : [];
  return [...others.map(({ text }) => text), ...table].join("\n\n");
}

/** A tally, and as many rows as fit, with the failures first. A file has all of them, whole. */
async function tabulate(clone: Clone, reports: Report[]): Promise<string> {
  const counts = new Map<string | undefined, Record<string, number>>();
  const lines: string[] = [];
  for (const { name, group, item, outcome } of reports) {
    const { status, reason, result, data, checked, files } = outcome;
    await receiveOutputs(clone, name, outcome);
    const count = counts.get(group) ?? {};
    counts.set(group, { ...count, [status]: (count[status] ?? 0) + 1 });
    const value = item?.isRow ? JSON.parse(item.text) : item?.text;
    const row = { clone: name, group, item: value, status, checked, reason, result, data, files: files?.paths ?? [] };
    lines.push(`${JSON.stringify(row)}\n`);
  }
  const name = `outcomes-${clone.journal.state.count}.jsonl`;
  const { path } = await clone.sandbox("attach", { name, text: lines.join("") });

  let room = scaleToModel(clone, INLINE_CHARS);
  const width = Math.max(CELL_CHARS, Math.floor(room / reports.length) - CELL_CHARS);
  // One line for each row, whatever its texts hold.
  const cell = (text: string | null | undefined, chars: number) =>
    clip(text?.trim() ?? "", chars).replace(/\n/g, "\\n");
  const sorted = reports.toSorted((a, b) => ORDER.indexOf(a.outcome.status) - ORDER.indexOf(b.outcome.status));
  const rows: string[] = [];
  for (const { name, item, outcome } of sorted) {
    const row = clone.prompts.render("mail#row", {
      ...outcome,
      name,
      item: cell(item?.key ?? item?.text, CELL_CHARS),
      files: cell(listNames(outcome.files?.paths ?? [], 5), CELL_CHARS * 2),
      text: cell(outcome.reason ?? outcome.result, width),
      unmerged: rows.length < MAX_UNMERGED && (await describeUnmerged(clone, name, outcome)),
    });
    room -= row.length;
    if (room < 0 && rows.length > 0) break;
    rows.push(row);
  }
  const tallies = [...counts].map(([group, count]) => ({
    group,
    counts: ORDER.flatMap((status) => (count[status] ? `${count[status]} ${status}` : [])).join(", "),
  }));
  const isShared = clone.assignment.sandbox.workspace.mode === "shared";
  return clone.prompts.render("mail#table", { tallies, rows, omitted: reports.length - rows.length, path, isShared });
}
