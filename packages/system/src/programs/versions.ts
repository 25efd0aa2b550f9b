import { runProgram } from "../processes.ts";

export type Version = [major: number, minor: number, patch: number];

/** The versions of nats-server that matter to Roslin. */
export const NATS_VERSIONS = {
  /** The oldest that Roslin has been tested with, which is Debian 12's. */
  oldest: [2, 9, 10],
  /** The first that can read a store which a current one has written. */
  readsCurrentStore: [2, 9, 22],
  /** The first that can flush each record to the disk. */
  current: [2, 10, 0],
} satisfies Record<string, Version>;

/** What a program says to `--version`. One that does not run, or does not say, is 0.0.0. */
export async function versionOf(path: string): Promise<Version> {
  return parseVersion(await runProgram(path, ["--version"]).catch(() => ""));
}

export function parseVersion(output: string): Version {
  const [, major = 0, minor = 0, patch = 0] = /(\d+)\.(\d+)(?:\.(\d+))?/.exec(output) ?? [];
  return [Number(major), Number(minor), Number(patch)];
}

export function isAtLeast(version: Version, least: Version): boolean {
  return (version[0] - least[0] || version[1] - least[1] || version[2] - least[2]) >= 0;
}
