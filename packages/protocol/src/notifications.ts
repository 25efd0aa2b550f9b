import type { Permission } from "./permissions.ts";
import type { Status } from "./views.ts";

/** Where notifications go. A URL is a secret, so targets are stored apart from a swarm's spec, ledger and exports. */
export type NotifyTarget = { url: string } | { command: string; env: Record<string, string>; cwd?: string };

/** Public JSON: the body of a POST, and a command's input. `text` says all that the other fields do. */
export interface Notification {
  event: "question" | "paused" | "ended";
  swarm: string;
  /** Null unless it concerns exactly one clone. */
  clone: string | null;
  status: Status;
  text: string;
  commands: string[];
}

/** A cluster's swarm names its targets. Those of a local one are in a file of its home, which no goal can write. */
export type Subscription = NotifyTarget[] | "home";

export interface DeliveryAttempt {
  target: NotifyTarget;
  notification: Notification;
}

/** `refused` means that another attempt would fail too. `reason` holds no secret. */
export type DeliveryResult = { type: "delivered" } | { type: "failed" | "refused"; reason: string };

/** What the supervisor asks of a worker of the pool. */
export interface NotifierCalls {
  deliver(request: DeliveryAttempt): DeliveryResult;
}

export function permissionFor(target: NotifyTarget): Permission {
  return "url" in target ? "endpoints" : "host";
}

export function permissionsFor(subscription: Subscription): Permission[] {
  return subscription === "home" ? [] : [...new Set(subscription.map(permissionFor))];
}

/** Names a target without giving it away. */
export function describeTarget(target: NotifyTarget): string {
  return "url" in target ? `the webhook at ${new URL(target.url).host}` : "the notify command";
}
