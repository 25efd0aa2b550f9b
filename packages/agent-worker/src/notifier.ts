import type { Redactor } from "@roslin/base";
import { type Handlers, type NodePolicy, type NotifierCalls, permissionFor, whyRefused } from "@roslin/protocol";
import { deliverNotification, type Env, type Home, senderEnvironment } from "@roslin/system";

/** Sends the notifications of a cluster's swarms, if this machine's owner accepts their targets. */
export function notifierCalls(
  node: NodePolicy & { name: string },
  { home, env, redactor }: { home: Home; env: Env; redactor: Redactor },
): Handlers<NotifierCalls> {
  return {
    async deliver({ target, notification }) {
      const refusal = whyRefused(node.name, [permissionFor(target)], node);
      if (refusal) return { type: "failed", reason: refusal };
      const masked = { ...notification, text: redactor.text(notification.text) };
      // The goal's folder is one of another machine.
      const attempt = { target: { ...target, cwd: undefined }, notification: masked };
      return deliverNotification(home, senderEnvironment(env), attempt);
    },
  };
}
