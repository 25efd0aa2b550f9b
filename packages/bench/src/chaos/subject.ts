import { randomUUID } from "node:crypto";
import { hasCode, messageOf, sleep } from "@roslin/base";
import type { Bus } from "@roslin/bus";
import { Roslin } from "@roslin/cli/library";
import type { Session } from "@roslin/daemon";
import type { LedgerRecord } from "@roslin/protocol";
import { applyToLedger, type SwarmState } from "@roslin/state";
import { until } from "@roslin/testkit/cluster";
import type { Stage } from "./stage.ts";
import { GOALS, INSTALMENT, type Kind, TOKENS_A_REPLY } from "./workload.ts";

/** One swarm of a trial, and what was seen of it from outside. */
export class Subject {
  readonly records: LedgerRecord[] = [];
  /** Each instruction that was sent, and whether it was acknowledged. */
  readonly told: { clone: string; text: string; isAcknowledged: boolean }[] = [];
  /** What the model had served each time that the limit was reached, and that limit. */
  readonly readings: { served: number; limit: number }[] = [];
  state: SwarmState | null = null;
  /** Why its ledger could not be followed. */
  fault: unknown = null;

  private constructor(
    readonly name: string,
    readonly key: string,
    readonly folder: string,
    private readonly stage: Stage,
    private readonly client: Session,
  ) {}

  static async start(
    stage: Stage,
    client: Session,
    bus: Bus,
    name: string,
    kind: Kind,
    signal: AbortSignal,
  ): Promise<Subject> {
    const { user } = stage;
    user.write(`${name}/lock`, "start\n");
    const file = user.write(`${name}.yaml`, GOALS[kind]);
    const start = () => new Roslin(client.context).start({ file }, { name, workspace: user.path(name), detach: true });
    // While every broker is off, a user is rightly told so, and tries again.
    const unlessOff = (error: unknown) =>
      /^Cannot connect to NATS/.test(messageOf(error)) ? null : Promise.reject(error);
    await until(() => start().catch(unlessOff));
    const { key } = await client.call("find", { swarm: name });
    const subject = new Subject(name, key, user.path(name), stage, client);
    subject.follow(bus, signal).catch((error) => {
      subject.fault = error;
    });
    return subject;
  }

  get isOver(): boolean {
    const { state } = this;
    return this.fault !== null || (state?.rested === true && !state.pause?.limit);
  }

  get requests(): number {
    return this.stage.model.turns.filter(({ swarm }) => swarm === this.name).length;
  }

  async tell(clone: string): Promise<void> {
    const message = { clone, text: `Note ${randomUUID()}`, isAcknowledged: false };
    this.told.push(message);
    const request = { id: randomUUID(), swarm: this.name, clone, text: message.text };
    message.isAcknowledged = await this.client.call("tell", request).then(Boolean, () => false);
  }

  private async follow(bus: Bus, signal: AbortSignal): Promise<void> {
    const ledger = bus.ledger(this.key);
    while (!signal.aborted) {
      try {
        for await (const record of ledger.read(signal)) {
          this.records.push(record);
          this.state = applyToLedger(this.state, record);
          const limit = record.type === "rested" && this.state.pause?.limit;
          if (limit) await this.raise(limit.value);
        }
      } catch (error) {
        if (!hasCode(error, "unavailable") && !signal.aborted) throw error;
      }
    }
  }

  private async raise(limit: number): Promise<void> {
    this.readings.push({ served: this.requests * TOKENS_A_REPLY, limit });
    const request = { id: randomUUID(), swarm: this.name, limits: { tokens: limit + INSTALMENT } };
    while (!(await this.client.call("resume", request).catch(() => null))) await sleep(1000);
  }
}
