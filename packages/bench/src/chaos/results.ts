import { FAULTS, type Fault } from "./faults.ts";

/** What one run on one cluster has found. `--out` appends it as a line of JSON. */
export interface Result {
  server: string;
  seed: number;
  recoveries: { fault: Fault; ms: number }[];
  /** How often each thing happened, by its name in the plural. */
  counts: Record<string, number>;
  broken: string[];
}

/** A table for each version of the server, and then each promise that was broken. */
export function report(results: Result[]): string {
  const servers = [...new Set(results.map(({ server }) => server))].sort();
  const tables = servers.flatMap((name) => [name, ...table(results.filter(({ server }) => server === name))]);
  const broken = results.flatMap(({ seed, broken }) => broken.map((what) => `seed ${seed}: ${what}`));
  return [...tables, broken.join("\n") || "Every promise held."].join("\n");
}

function table(results: Result[]): string[] {
  const recoveries = results.flatMap((result) => result.recoveries);
  const rows = Object.keys(FAULTS).map((name) => {
    const times = recoveries.flatMap(({ fault, ms }) => (fault === name ? ms : [])).sort((a, b) => a - b);
    const seconds = (share: number) => `${((times[Math.ceil(times.length * share) - 1] ?? 0) / 1000).toFixed(1)} s`;
    return `| ${[name, times.length, ...[0.5, 0.95, 1].map(seconds)].join(" | ")} |`;
  });
  const totals = new Map([["faults", recoveries.length]]);
  for (const [name, count] of results.flatMap(({ counts }) => Object.entries(counts)))
    totals.set(name, (totals.get(name) ?? 0) + count);
  return [
    "| fault | times | median | 95th percentile | longest |\n|---|---|---|---|---|",
    ...rows,
    [...totals].map(([name, count]) => `${count} ${name}`).join(", "),
  ];
}
