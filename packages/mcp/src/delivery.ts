import type { Delivery } from "@roslin/client";

/** What the caller is told once a swarm has been given an instruction or a reply. */
export function describeDelivery<T extends Delivery>({ resume, ...delivery }: T): object {
  return { ...delivery, next: resume ? "The swarm is paused, and acts on this after `resume`." : "Call `wait`." };
}
