import type { Client, Observation } from "@roslin/client";

const IDLE_MS = 60_000;

interface CachedObservation {
  opening: Promise<Observation>;
  end: NodeJS.Timeout;
  stop: AbortController;
}

/** One observation of each swarm that any page has asked about in the last minute. */
export class Observations {
  private readonly kept = new Map<string, CachedObservation>();

  constructor(private readonly client: Client) {}

  of({ swarm, key }: { swarm: string; key: string }): Promise<Observation> {
    const kept = this.kept.get(key) ?? this.open(swarm, key);
    kept.end.refresh();
    return kept.opening;
  }

  async named(swarm: string): Promise<Observation> {
    return this.of(await this.client.open({ swarm }).find());
  }

  close(): void {
    for (const key of this.kept.keys()) this.drop(key);
  }

  private open(swarm: string, key: string): CachedObservation {
    const kept = {
      opening: this.client.open(swarm).observe(),
      end: setTimeout(() => this.drop(key), IDLE_MS),
      stop: new AbortController(),
    };
    this.kept.set(key, kept);
    // An observation that fails is dropped. The next page to ask opens it again, and gets the error.
    kept.opening
      .then((observation) => observation.follow(kept.stop.signal))
      .catch(() => this.kept.get(key) === kept && this.drop(key));
    return kept;
  }

  private drop(key: string): void {
    const kept = this.kept.get(key);
    this.kept.delete(key);
    clearTimeout(kept?.end);
    kept?.stop.abort();
  }
}
