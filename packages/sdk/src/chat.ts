import { randomUUID } from "node:crypto";
import {
  LEAD,
  leadOf,
  type Reply,
  RoslinError,
  type Submission,
  type SwarmSpec,
  type SwarmState,
} from "@roslin/protocol";
import type { Client } from "./client.ts";
import type { ResumeOptions } from "./resumption.ts";
import { Run } from "./run.ts";

/** A conversation with a lead that stays. Whatever is said also lets its swarm go on, on this command's own pair. */
export class Chat {
  private constructor(private run: Run) {}

  /** The chat of that name, or with none the newest that has this goal's name and workspace. */
  static async find(client: Client, { spec }: Submission, name: string | undefined): Promise<string | null> {
    const all = await client.list();
    if (name === undefined) {
      const isSame = (each: (typeof all)[number]) => each.goal === spec.name && each.workspace === spec.workspace.path;
      return all.find((each) => each.chat && isSame(each))?.swarm ?? null;
    }
    const named = all.find(({ swarm }) => swarm === name);
    if (!named || named.chat) return named?.swarm ?? null;
    const fix = `Talk to it with \`roslin tell ${name}\`, or choose another name.`;
    throw new RoslinError("conflict", `${name} is a swarm, but not a chat. ${fix}`);
  }

  static async start(client: Client, goal: Submission, name: string | undefined): Promise<Chat> {
    return new Chat(await Run.start(client.context, goal, { name }, client));
  }

  static async reopen(client: Client, swarm: string, options: ResumeOptions): Promise<Chat> {
    return new Chat(await Run.resume(client, { swarm }, options));
  }

  get client(): Client {
    return this.run.client;
  }

  get swarm(): string {
    return this.run.swarm;
  }

  get spec(): SwarmSpec {
    return this.run.spec;
  }

  get key(): string {
    return this.run.key;
  }

  async say(text: string, clone = LEAD): Promise<void> {
    await this.client.call("tell", { id: randomUUID(), swarm: this.swarm, clone, text });
    await this.goOn();
  }

  async reply(clone: string, question: number, reply: Reply): Promise<void> {
    await this.client.call("reply", { id: randomUUID(), swarm: this.swarm, clone, question, reply });
    await this.goOn();
  }

  /** Stops the lead's turn: its reply, its command, and the calls that it had planned. Its children work on. */
  async hush(): Promise<void> {
    await this.client.call("hush", { id: randomUUID(), swarm: this.swarm });
  }

  /** Pauses the swarm, unless another command is running work in it. With a question open, its answer will wake it. */
  async close(): Promise<void> {
    const { client, swarm, key } = this;
    try {
      const { status, questions } = await client.status({ swarm });
      if (status === "waiting" && questions.length > 0) {
        if (!this.run.holds) return;
        await client.call("leaveStalled", { swarm });
        await client.stateWhen(key, ({ rested, pause }) => rested || !pause);
      } else if (this.run.holds || status === "waiting") {
        await client.pause({ swarm }, "its chat is closed");
      }
    } finally {
      await this.run.release();
    }
  }

  private async goOn(): Promise<void> {
    const { clones, status } = await this.client.status({ swarm: this.swarm, clone: LEAD });
    if (status !== "paused" && clones[0]?.status !== "paused") return;
    const next = await Run.resume(this.client, { swarm: this.swarm });
    if (!next.holds) return;
    await this.run.release();
    this.run = next;
  }
}

/** All that people have said to a chat's lead, oldest first. */
export function saidTo(swarm: SwarmState): string[] {
  return (
    leadOf(swarm)?.mail.flatMap((mail) => (mail.type === "message" && mail.from === null ? [mail.text] : [])) ?? []
  );
}
