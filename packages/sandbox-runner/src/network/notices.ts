import { plural } from "@roslin/base";

/** The most that go with one result. A scan could cause thousands. */
const MAX_NOTICES = 5;

/** Why a clone's connections have failed. Its programs see only a reset, so the model and the log are told. */
export class Notices {
  private readonly failures = new Set<string>();
  private unlisted = 0;
  private readonly closedPorts = new Set<number>();
  private readonly explainedPorts = new Set<number>();

  addFailure(message: string): void {
    if (this.failures.size < MAX_NOTICES) this.failures.add(message);
    else if (!this.failures.has(message)) this.unlisted++;
  }

  addClosedPort(port: number): void {
    if (this.closedPorts.size < MAX_NOTICES && !this.explainedPorts.has(port)) this.closedPorts.add(port);
  }

  /** Programs often try a port until their own server is up. So a closed one is explained once, and only for a failure. */
  take(hasFailed: boolean): string[] {
    const ports = hasFailed ? [...this.closedPorts] : [];
    const notices = [
      ...this.failures,
      ...(this.unlisted > 0 ? [`And ${plural(this.unlisted, "more attempt")} failed.`] : []),
      ...(ports.length > 0 ? [explainClosed(ports)] : []),
    ];
    for (const port of ports) this.explainedPorts.add(port);
    this.failures.clear();
    this.closedPorts.clear();
    this.unlisted = 0;
    return notices;
  }
}

function explainClosed(ports: number[]): string {
  const hosts = ports.map((port) => `localhost:${port}`).join(", ");
  const fix = `the user has to list it in the goal's "sandbox.network.allow"`;
  return `Nothing answered at ${hosts}. This sandbox has its own localhost. To reach the machine's, ${fix}.`;
}
