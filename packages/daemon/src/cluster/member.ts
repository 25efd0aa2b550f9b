import { RoslinError, sleep, unlessAborted } from "@roslin/base";
import { SUPERVISOR_LEASE } from "@roslin/bus";
import {
  displayName,
  isName,
  NAME_RULE,
  type NodeInfo,
  type NodePolicy,
  type NodeView,
  type RunnerControl,
  type SupervisorControl,
  type Versioned,
  type WorkerControl,
  whyIncompatible,
} from "@roslin/protocol";
import {
  describeSelf,
  isAlive,
  machineName,
  plainEnvironment,
  randomId,
  runnerEnvironment,
  type Service,
  secretsIn,
  startService,
} from "@roslin/system";
import { type Child, keepAlive } from "../keep-alive.ts";
import type { Session } from "../session.ts";

const DRAIN_POLL_MS = 200;

export type Role = NodeView["role"];

/** This machine's part in a cluster: a process for each of some roles, which is started again whenever it ends. */
export class Member {
  private readonly kept: ReturnType<typeof keepAlive>[] = [];
  private readonly drains = new Map<Role, () => Promise<unknown>>();
  private isDraining = false;

  private constructor(
    private readonly session: Session,
    readonly name: string,
    private readonly policy: NodePolicy,
  ) {}

  static async join(session: Session, roles: Role[], policy: NodePolicy, wanted?: string): Promise<Member> {
    session.requireWriter();
    const member = new Member(session, await chooseName(session, roles, wanted), policy);
    if (!roles.includes("supervisor")) await requireCompatible(session, member.name);
    else await member.supervise("supervisor");
    const tries = await Promise.allSettled(
      roles.filter((role) => role !== "supervisor").map((role) => member.supervise(role)),
    );
    const failure = tries.find((tried) => tried.status === "rejected");
    if (!failure) return member;
    await member.stop();
    throw failure.reason;
  }

  /** Resolves when all its clones have moved, or when `signal` aborts. */
  async drain(signal: AbortSignal, onLoad: (clones: number) => void): Promise<void> {
    this.isDraining = true;
    await Promise.allSettled([...this.drains.values()].map((drain) => drain()));
    for (let last = 0; this.drains.size > 0 && !signal.aborted; await sleep(DRAIN_POLL_MS, signal)) {
      const nodes = await unlessAborted(
        this.session.nodes().catch(() => undefined),
        signal,
      );
      // With no supervisor to move the clones, there is nothing to wait for.
      if (!nodes) return;
      // Two machines that join at the same moment can both take one name.
      const here = this.session.context.home.machineId();
      const own = nodes.filter(
        ({ name, role, machine }) => name === this.name && machine === here && this.drains.has(role),
      );
      const load = Math.max(0, ...own.map(({ load }) => load));
      if (load === 0 && own.every(({ status }) => status === "draining" || status === "refused")) return;
      if (load !== last) onLoad(load);
      last = load;
    }
  }

  async stop(): Promise<void> {
    await Promise.all(this.kept.map(({ stop }) => stop()));
  }

  private async supervise(role: Role): Promise<void> {
    const start = (signal?: AbortSignal) => this.start(role, signal);
    this.kept.push(keepAlive(role, await start(), start, this.session.context.progress));
  }

  private async start(role: Role, signal?: AbortSignal): Promise<Child> {
    const { context, connection } = this.session;
    const { home, env, progress } = context;
    const settings = { connection, name: `${this.name}/${randomId(3)}` };
    const service: Service<WorkerControl & RunnerControl & SupervisorControl> = startService(
      role,
      home,
      role === "worker" ? env : role === "runner" ? runnerEnvironment(env) : plainEnvironment(env),
      progress,
    );
    const guarded = role === "runner" ? { secrets: secretsIn(env), hidden: context.secretFiles } : {};
    signal?.addEventListener("abort", service.stop);
    try {
      await service.call(
        "serve",
        (role === "supervisor" ? { ...settings, sole: false } : { ...settings, ...this.policy, ...guarded }) as never,
      );
      if (role !== "supervisor") this.drains.set(role, () => service.call("drain", null));
      if (this.isDraining) await this.drains.get(role)?.();
      await this.revokeDeadLeases(role);
      return service;
    } catch (error) {
      await service.stop();
      throw error;
    } finally {
      signal?.removeEventListener("abort", service.stop);
    }
  }

  /**
   * Frees the leases of this member's dead processes, which spares everyone the wait for them to run out. It comes after
   * the start of the next, so that clones find a runner beside their files.
   */
  private async revokeDeadLeases(role: Role): Promise<void> {
    const { leases } = this.session.bus;
    const active = role === "supervisor" ? await leases.get<NodeInfo>(SUPERVISOR_LEASE) : null;
    for (const lease of [...(await leases.all<NodeInfo>(`node.${role}.>`)), ...(active ? [active] : [])]) {
      if (displayName(lease.value.name) === this.name && isDeadHere(this.session, lease.value))
        await leases.revoke(lease);
    }
    // Listing the nodes makes the supervisor poll the leases, so it puts the new process to work at once.
    if (role !== "supervisor") void this.session.nodes(0).catch(() => {});
  }
}

async function chooseName(session: Session, roles: Role[], wanted: string | undefined): Promise<string> {
  if (wanted !== undefined && !isName(wanted)) throw new RoslinError("bad_input", `--name is ${NAME_RULE}.`);
  const nodes = (await session.bus.leases.all<NodeInfo>("node.>")).map(({ value }) => value);
  const taken = new Set(
    nodes
      .filter((node) => roles.some((role) => role === node.role) && !isDeadHere(session, node))
      .map(({ name }) => displayName(name)),
  );
  if (wanted !== undefined && taken.has(wanted))
    throw new RoslinError(
      "conflict",
      `Another ${roles[0]} is named ${wanted}. Choose another name, or if it has died, try again in ten seconds.`,
    );
  let name = wanted ?? machineName();
  for (let count = 2; taken.has(name); count++) name = `${machineName()}-${count}`;
  return name;
}

async function requireCompatible({ bus: { leases }, context }: Session, name: string): Promise<void> {
  const supervisor = await leases.get<Versioned>(SUPERVISOR_LEASE);
  if (!supervisor) return context.progress("No supervisor is running yet. `roslin supervisor` starts one.");
  const why = whyIncompatible(name, describeSelf(context.env), supervisor.value);
  if (why) throw new RoslinError("setup", `${why}.`);
}

function isDeadHere({ context }: Session, { machine, process }: NodeInfo): boolean {
  return machine === context.home.machineId() && process !== null && !isAlive(process);
}
