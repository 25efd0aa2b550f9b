import { appendFileSync, mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Bus } from "@roslin/bus";
import type { Home, Logger } from "@roslin/machine";
import { clipMiddle, isName, type LogEntry, type Redactor } from "@roslin/protocol";
import pino from "pino";

/** Keeps a line well within the broker's payload limit, even if every character has to be escaped. */
const MAX_MESSAGE_CHARS = 32_000;

/** The logs of one machine's clones: each line is redacted, published, and added to that clone's files. */
export class Logbook {
  private readonly unacknowledged = new Set<Promise<void>>();
  private line = "";
  private readonly formatter = pino(
    { base: null },
    {
      write: (line: string) => {
        this.line = line;
      },
    },
  );

  constructor(
    private readonly bus: Bus,
    private readonly home: Home,
    private readonly log: Logger,
  ) {}

  write(swarm: string, clone: string, entry: LogEntry, redactor: Redactor): void {
    if (!isName(swarm) || !isName(clone)) return;
    const { type, msg, level = "info", fields } = redactor.deep(entry);
    this.formatter[level]({ swarm, clone, type, ...fields }, "%s", clipMiddle(msg, MAX_MESSAGE_CHARS));
    const published = this.bus
      .writeLog(swarm, clone, this.line.trimEnd())
      .catch((error) => this.log.warn({ swarm, clone, err: error }, "a log line was not stored"))
      .finally(() => this.unacknowledged.delete(published));
    this.unacknowledged.add(published);
    // The `text` line that follows has all the words again.
    if (type === "words") return;
    this.file(join(this.home.logsOf(swarm), `${clone}.log`), this.line);
    if (level !== "info") this.file(join(this.home.logsOf(swarm), `${clone}.error.log`), this.line);
  }

  /** For `--debug`. It goes to a file alone, because each request holds the whole conversation. */
  record(swarm: string, clone: string, entry: object): void {
    this.file(
      join(this.home.logsOf(swarm), `${clone}.debug.log`),
      `${JSON.stringify({ time: Date.now(), ...entry })}\n`,
    );
  }

  async forget(swarm: string): Promise<void> {
    if (isName(swarm)) await rm(this.home.logsOf(swarm), { recursive: true, force: true });
  }

  /** Resolves when the broker has stored every line written so far. */
  async flush(): Promise<void> {
    await Promise.all(this.unacknowledged);
  }

  private file(path: string, line: string): void {
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      appendFileSync(path, line);
    } catch (error) {
      this.log.warn({ path, err: error }, "a log line was not filed");
    }
  }
}
