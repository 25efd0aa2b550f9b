import { aborted, RoslinError, settlesWithin } from "@roslin/base";
import { type Contract, type Handlers, type NodeInfo, subjects } from "@roslin/protocol";
import type { Bus } from "./bus.ts";

export interface Membership {
  ended: Promise<void>;
  /** Whether the node still has its lease. After a freeze or an outage, that waits for the next renewal. */
  confirm(): Promise<boolean>;
  drain(): null;
}

/**
 * Serves as a worker or runner, under a lease that makes it known to the supervisor. When `signal` aborts or the lease
 * is lost, the node is stopped: by then the supervisor may have given its work to another.
 */
export async function serveAsNode<T extends Contract<T>>(
  bus: Bus,
  info: NodeInfo,
  node: { calls: Handlers<T>; stop(): Promise<void> },
  signal: AbortSignal,
): Promise<Membership> {
  // A request that waited in the socket of a frozen process may be for a clone that has since moved.
  const admit = async () => {
    if (await (await leasing)?.confirm()) return;
    throw new RoslinError("unavailable", `The ${info.role} ${info.name} has lost its lease.`);
  };
  const stopServing = bus.serve<T>(subjects[info.role](info.name), node.calls, admit);
  const leasing = bus.flush().then(() => bus.leases.take(`node.${info.role}.${info.name}`, info));
  const lease = await leasing;
  if (!lease) throw new RoslinError("conflict", `Another ${info.role} is named ${info.name}.`);

  const live = async () => {
    await Promise.race([aborted(signal), aborted(lease.lost)]);
    void stopServing();
    await node.stop();
    // The broker may have gone first, and then the lease just runs out.
    await settlesWithin(lease.release(), 1000);
    if (lease.lost.aborted) throw new RoslinError("fenced", `The ${info.role} ${info.name} lost its lease.`);
  };
  const drain = () => {
    lease.update({ ...info, draining: true });
    return null;
  };
  return { ended: live(), confirm: lease.confirm, drain };
}
