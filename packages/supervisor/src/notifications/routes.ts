import { rmSync } from "node:fs";
import { messageOf } from "@roslin/base";
import type { Bus } from "@roslin/bus";
import {
  type DeliveryResult,
  describeTarget,
  type Notification,
  type NotifyTarget,
  permissionFor,
  type Subscription,
} from "@roslin/protocol";
import { deliverNotification, type Home, readSubscription } from "@roslin/system";
import type { Nodes } from "../nodes.ts";

export interface Route {
  name: string;
  deliver(notification: Notification): Promise<DeliveryResult>;
}

/** Who sends to each target of a swarm: a process of this home for a local one, and otherwise a worker that accepts it. */
export class Routes {
  constructor(
    private readonly bus: Bus,
    private readonly nodes: Nodes,
    private readonly home: Home,
  ) {}

  of(key: string, subscription: Subscription): Route[] {
    const local = subscription === "home" ? readSubscription(this.home, key) : null;
    return (subscription === "home" ? (local?.targets ?? []) : subscription).map((target) => ({
      name: describeTarget(target),
      deliver: (notification) =>
        local
          ? deliverNotification(this.home, local.env, { target, notification })
          : this.byWorker(target, notification),
    }));
  }

  forget(key: string): void {
    rmSync(this.home.subscriptionOf(key), { force: true });
  }

  private async byWorker(target: NotifyTarget, notification: Notification): Promise<DeliveryResult> {
    const permission = permissionFor(target);
    const workers = this.nodes.live.filter(
      ({ role, pool, accepts }) => role === "worker" && pool && accepts.includes(permission),
    );
    const worker = workers[Math.floor(Math.random() * workers.length)];
    if (!worker) return { type: "failed", reason: `no worker has --accept ${permission}` };
    return this.bus
      .notifier(worker.name)("deliver", { target, notification })
      .catch((error) => ({ type: "failed", reason: messageOf(error) }));
  }
}
