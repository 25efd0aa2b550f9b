/** The things for which an agent waits, by id. Null withdraws one. */
export class Answers<T> {
  private readonly waiting = new Map<string, (answer: T | null) => void>();

  get size(): number {
    return this.waiting.size;
  }

  wait(id: string): Promise<T | null> {
    return new Promise((resolve) => this.waiting.set(id, resolve));
  }

  /** Returns whether the agent was still waiting. */
  give(id: string, answer: T | null): boolean {
    this.waiting.get(id)?.(answer);
    return this.waiting.delete(id);
  }

  withdrawAll(): void {
    for (const id of this.waiting.keys()) this.give(id, null);
  }
}
