import { type Redactor, RoslinError } from "@roslin/base";
import type { LogReader } from "@roslin/bus";
import type { LogLine, SwarmSpec } from "@roslin/protocol";
import { Activity, applyToLedger, type Overview, overviewOf, type SwarmState } from "@roslin/state";
import type { Env } from "@roslin/system";
import type { Client } from "../client.ts";
import { throughOutages } from "../outages.ts";
import { Secrets } from "../state/secrets.ts";

/** One swarm as a viewer sees it. It reads from the broker at its own pace, so the swarm never waits for it. */
export class Observation {
  readonly activity = new Activity();
  private swarm: SwarmState | null = null;
  private readonly ledger: ReturnType<Client["ledger"]>;
  private readonly log: LogReader;
  private readonly env: Env;
  private masks: { spec: SwarmSpec; secrets: object; redactor: Redactor } | null = null;

  private constructor(
    client: Client,
    name: string,
    key: string,
    private readonly onLine?: (line: LogLine) => void,
  ) {
    this.env = client.context.env;
    this.ledger = client.ledger(key);
    this.log = client.log(name, null);
  }

  /** Resolves when it has read all that there is so far. */
  static async open(client: Client, typed: string, onLine?: (line: LogLine) => void): Promise<Observation> {
    const { swarm, key } = await client.call("find", { swarm: typed });
    const observation = new Observation(client, swarm, key, onLine);
    await observation.read();
    return observation;
  }

  get state(): SwarmState {
    if (!this.swarm) throw new RoslinError("not_found", "That swarm has been removed.");
    return this.swarm;
  }

  overview(): Overview {
    const { redactor } = this;
    return overviewOf(this.state, this.activity, Date.now(), (text) => redactor.text(text));
  }

  /** Goals and mail are stored as they were written, because clones act on them. A viewer masks them. */
  get redactor(): Redactor {
    const { spec, secrets } = this.state;
    if (this.masks?.spec !== spec || this.masks.secrets !== secrets)
      this.masks = { spec, secrets, redactor: new Secrets([{ spec }], this.env, secrets).redactor };
    return this.masks.redactor;
  }

  /** Keeps up until `signal` aborts. */
  async follow(signal: AbortSignal): Promise<void> {
    await Promise.all([
      throughOutages(() => this.readLedger(signal), signal),
      throughOutages(() => this.readLog(signal), signal),
    ]);
  }

  private async read(): Promise<void> {
    await Promise.all([this.readLedger(), this.readLog()]);
  }

  private async readLedger(signal?: AbortSignal): Promise<void> {
    for await (const record of this.ledger.read(signal)) {
      this.swarm = applyToLedger(this.swarm, record);
      const isMail = record.type === "posted" || record.type === "answered" || record.type === "asked";
      this.activity.takeRecord(isMail ? this.redactor.deep(record) : record, this.swarm);
    }
  }

  private async readLog(signal?: AbortSignal): Promise<void> {
    for await (const line of this.log.read(signal)) {
      if (line.type === "words") continue;
      this.activity.takeLine(line);
      this.onLine?.(line);
    }
  }
}
