import { existsSync } from "node:fs";
import { messageOf } from "@roslin/base";
import type { DeliveryAttempt, DeliveryResult, NotifyTarget } from "@roslin/protocol";
import { isNetworkSetting, pick, untrustedSourceOf } from "../environment.ts";
import { readJson, replaceFile } from "../files.ts";
import type { Env, Home } from "../home.ts";
import { installed } from "../installation.ts";
import { isWithin, realPathOf } from "../paths.ts";
import { runProgram } from "../processes.ts";
import { secretsOf } from "../secrets.ts";

/** `env` is what its notifications are sent with. */
export interface LocalSubscription {
  targets: NotifyTarget[];
  env: Env;
}

/** Notifications are sent with no secret but a proxy's: these variables are stored, and a command may be any goal's. */
export function senderEnvironment(env: Env): Env {
  const isPlain = (name: string) => isNetworkSetting(name) || secretsOf(name, env[name] ?? "").length === 0;
  return pick(env, (name) => isPlain(name) && !untrustedSourceOf(name, env));
}

export function saveSubscription(home: Home, key: string, subscription: LocalSubscription): void {
  replaceFile(home.subscriptionOf(key), JSON.stringify(subscription));
}

export function readSubscription(home: Home, key: string): LocalSubscription | null {
  return readJson(home.subscriptionOf(key));
}

/**
 * Makes one attempt, in a process that has the sender's proxies and certificates. A command does not start in a folder
 * that clones can write to, because they could choose what it runs.
 */
export async function deliverNotification(home: Home, env: Env, attempt: DeliveryAttempt): Promise<DeliveryResult> {
  const { cwd } = "command" in attempt.target ? attempt.target : {};
  const isSafe = cwd && existsSync(cwd) && !home.workspaces().some((folder) => isWithin(realPathOf(cwd), folder));
  const options = {
    cwd: isSafe ? cwd : home.folder("system"),
    env: { ...env, ROSLIN_HOME: home.path },
    input: JSON.stringify(attempt),
  };
  try {
    return JSON.parse(await runProgram(process.execPath, [installed("dist", "notifier.js")], options));
  } catch (error) {
    return { type: "failed", reason: messageOf(error) };
  }
}
