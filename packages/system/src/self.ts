import { hostname } from "node:os";
import { type NodeInfo, PROTOCOL_VERSION, toName } from "@roslin/protocol";
import { type Env, Home } from "./home.ts";
import { installedVersion } from "./installation.ts";
import { identify } from "./processes.ts";

/** The fields that identify this process in its lease. */
export function describeSelf(env: Env): Pick<NodeInfo, "machine" | "process" | "version" | "protocol"> {
  const machine = Home.from(env).machineId();
  return { machine, process: identify(process.pid), version: installedVersion(), protocol: PROTOCOL_VERSION };
}

export function machineName(): string {
  return toName(hostname().split(".")[0] ?? "", "machine");
}
