import type { Desk } from "./desk.ts";

/** A server refuses a request within this long. One that it holds for longer, it is working on. */
const ACCEPTED_MS = 1500;

/** Tells the supervisor that a model has its clone's mail, once the request that carries it has been taken. */
export class Receipt {
  private timer: NodeJS.Timeout | undefined;
  private given: Promise<unknown> | undefined;

  /** With no `cursor`, the request carries no new mail. */
  constructor(
    private readonly desk: Desk,
    private readonly cursor: number | null,
  ) {}

  sent(): void {
    if (this.cursor !== null) this.timer = setTimeout(() => this.give(), ACCEPTED_MS);
  }

  give(): void {
    if (this.cursor === null) return;
    const { key, clone, epoch } = this.desk.assignment;
    // If the supervisor is away for good, settling the request says so.
    this.given ??= this.desk.supervisor("heard", { key, clone, epoch, cursor: this.cursor }).catch(() => {});
  }

  async close(): Promise<void> {
    clearTimeout(this.timer);
    await this.given;
  }
}
