import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { errnoOf } from "../files.ts";
import { proxyVariables } from "../http/proxies.ts";
import { runProgram } from "../processes.ts";
import type { Source } from "./source.ts";

const TIMEOUT_MS = 300_000;

/** Unpacks the distribution's package. It uses private package lists, so it needs no root or `apt update`. */
export const fromApt: Source = {
  name: "apt",
  async fetch(program, scratch, env, progress) {
    const settings = { cwd: scratch, env: { ...env, ...proxyVariables(env) }, timeout: TIMEOUT_MS };
    const run = (file: string, ...args: string[]) => runProgram(file, args, settings);
    await run("apt-get", "--version").catch((error: Error) => {
      throw errnoOf(error.cause) === "ENOENT" ? new Error("this system does not use it") : error;
    });
    mkdirSync(join(scratch, "lists", "partial"), { recursive: true });
    mkdirSync(join(scratch, "cache", "archives", "partial"), { recursive: true });
    const own = [`Dir::State::Lists=${scratch}/lists`, `Dir::Cache=${scratch}/cache`, "Acquire::Languages=none"];
    const options = own.flatMap((setting) => ["-o", setting]);

    progress(`Fetching ${program.name}: reading the system's package lists…`);
    // One broken third-party source fails the update, and the package may well come from another.
    const updateFailure = await run("apt-get", ...options, "update").then(
      () => null,
      (error: Error) => error,
    );
    progress(`Fetching ${program.name}: downloading the ${program.package} package…`);
    await run("apt-get", ...options, "download", program.package).catch((error) => {
      throw updateFailure ?? error;
    });
    for (const file of readdirSync(scratch)) if (file.endsWith(".deb")) await run("dpkg-deb", "-x", file, "root");
    const path = ["bin", "sbin"].map((folder) => join(scratch, "root", "usr", folder, program.name)).find(existsSync);
    if (!path) throw new Error(`the ${program.package} package has no ${program.name}`);
    return path;
  },
};
