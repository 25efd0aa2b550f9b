import { RoslinError, Serial } from "@roslin/base";
import type { Chat } from "@roslin/client";
import { LEAD } from "@roslin/protocol";
import { viewSwarm } from "@roslin/state";
import type { Conversation, Said, Swarm } from "./types.ts";

export class ChatHandle implements Conversation {
  private readonly turns = new Serial();
  private readonly closing = new AbortController();
  private closed: Promise<void> | undefined;

  constructor(
    private readonly chat: Chat,
    readonly swarm: Swarm,
    private readonly leave: () => Promise<void>,
  ) {}

  async say(text: string): Promise<Said> {
    this.closing.signal.throwIfAborted();
    await this.chat.say(text);
    return this.listen();
  }

  listen(): Promise<Said> {
    return this.turns.run(async () => {
      const { signal } = this.closing;
      signal.throwIfAborted();
      const texts: string[] = [];
      const { state } = await this.chat.settle(
        ({ clone, type, msg }) => clone === LEAD && type === "text" && texts.push(msg),
        signal,
      );
      return { ...viewSwarm(state, Date.now()), text: texts.join("\n\n") };
    });
  }

  async hush(): Promise<void> {
    this.closing.signal.throwIfAborted();
    await this.chat.hush();
  }

  close(): Promise<void> {
    this.closing.abort(new RoslinError("conflict", `The chat ${this.swarm.name} is closed. \`chat\` reopens it.`));
    this.closed ??= this.turns.run(this.leave);
    return this.closed;
  }
}
