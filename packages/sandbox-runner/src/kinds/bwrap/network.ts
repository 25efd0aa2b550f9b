import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { RELAY_SCRIPT, Relay } from "@roslin/network/sandbox";
import { type Env, exitOf, installCommand, spawnChild, which } from "@roslin/system";
import { hostsFile, noOwnNetwork, RESOLV_CONF } from "../../network/setup.ts";
import { closingDescriptors } from "../common.ts";

/** Starts a relay, which then waits to be told which sandbox to join. It exits when it is closed or the runner dies. */
export function spawnRelay(env: Env): { relay: Relay; exited: Promise<unknown> } {
  const perl = which("perl", { PATH: "/usr/bin" }) ?? which("perl", env);
  if (!perl) throw noOwnNetwork(`it needs Perl. Install that with: ${installCommand("perl", env)}`);
  const child = spawnChild(...closingDescriptors(3, [perl, "-e", RELAY_SCRIPT], env), {
    env: {},
    stdio: ["pipe", "pipe", "pipe", "ipc"],
  }) as ChildProcessWithoutNullStreams;
  // When the machine replaces its resolv.conf, the mount over that is lost, and look-ups may go to loopback. No program
  // in the sandbox can serve them there, since none can listen on a port so low.
  return { relay: new Relay(child, true), exited: exitOf(child) };
}

/** Writes the sandbox's files for name look-ups in `folder`, and returns the arguments that mount them. */
export function lookUpFiles(folder: string): string[] {
  const files = { "resolv.conf": RESOLV_CONF, hosts: hostsFile(hostname()) };
  return Object.entries(files).flatMap(([name, text]) => {
    if (!existsSync(`/etc/${name}`)) return [];
    writeFileSync(join(folder, name), text);
    return ["--ro-bind", join(folder, name), realpathSync(`/etc/${name}`)];
  });
}
