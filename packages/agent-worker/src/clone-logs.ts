import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs";
import { readdir, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { clipMiddle, mapStrings, type Redactor } from "@roslin/base";
import type { Bus } from "@roslin/bus";
import { isName, type LogEntry, RETENTION } from "@roslin/protocol";
import type { Home, Logger } from "@roslin/system";
import pino from "pino";

/** Keeps a line well within the broker's payload limit, even if every character has to be escaped. */
const MAX_MESSAGE_CHARS = 32_000;
const MAX_FILE_BYTES = 64 * 1024 * 1024;
const PRUNE_EVERY_MS = 6 * 3_600_000;
/** A PNG or a JPEG, as any provider's request holds it. The group is its signature. */
const IMAGE_BASE64 = /(?<=^|;base64,)(iVBORw0KGgo|\/9j\/)[A-Za-z\d+/]+=*$/;

/** The logs of one machine's clones. Each line is masked, published, and appended to that clone's files. */
export class CloneLogs {
  private readonly queued: (() => void)[] = [];
  private line = "";
  private readonly formatter = pino(
    { base: null, timestamp: false },
    {
      write: (line: string) => {
        this.line = line;
      },
    },
  );

  constructor(
    private readonly bus: Bus,
    private readonly home: Home,
    private readonly redactor: Redactor,
    private readonly log: Logger,
  ) {
    bus.logs.onLoss = (err) => log.warn({ err }, "log lines were not stored");
    const prune = () => void this.prune().catch((error) => log.warn(error));
    prune();
    setInterval(prune, PRUNE_EVERY_MS).unref();
  }

  /** The line is written at the end of this turn of the event loop, so that it does not delay the step. */
  write(swarm: string, clone: string, entry: LogEntry): void {
    if (!isName(swarm) || !isName(clone)) return;
    const time = Date.now();
    if (this.queued.push(() => this.put(swarm, clone, time, this.redactor.deep(entry))) === 1) setImmediate(this.drain);
  }

  private readonly drain = (): void => {
    for (const put of this.queued.splice(0)) put();
  };

  private put(swarm: string, clone: string, time: number, { type, msg, level = "info", fields }: LogEntry): void {
    this.formatter[level]({ time, swarm, clone, type, ...fields }, "%s", clipMiddle(msg, MAX_MESSAGE_CHARS));
    this.bus.writeLog(swarm, clone, this.line.trimEnd());
    // Streamed words are left out of the files, because the `text` line that follows repeats them all.
    if (type === "words") return;
    this.append(swarm, `${clone}.log`, this.line);
    if (level !== "info") this.append(swarm, `${clone}.error.log`, this.line);
  }

  /** Writes an entry for `--debug`. It is not published, because each request holds the whole conversation. */
  debug(swarm: string, clone: string, entry: object): void {
    const shown = mapStrings(entry, (text) => this.redactor.text(text.replace(IMAGE_BASE64, "$1…")));
    this.append(swarm, `${clone}.debug.log`, `${JSON.stringify({ time: Date.now(), ...shown })}\n`);
  }

  async remove(swarm: string): Promise<void> {
    if (isName(swarm)) await rm(this.home.logsOf(swarm), { recursive: true, force: true });
  }

  /** Resolves when the broker has stored every line written so far. */
  async flush(): Promise<void> {
    this.drain();
    await this.bus.logs.flush().catch(this.bus.logs.onLoss);
  }

  /** Deletes the files of swarms that have logged nothing within the retention period. */
  private async prune(): Promise<void> {
    const oldestMs = Date.now() - RETENTION.days * 86_400_000;
    for (const swarm of await readdir(this.home.logsOf("")).catch(() => [])) {
      const folder = this.home.logsOf(swarm);
      const isRecent = async (name: string) => (await stat(join(folder, name))).mtimeMs >= oldestMs;
      const files = await readdir(folder)
        .then((names) => Promise.all(names.map(isRecent)))
        .catch(() => []);
      if (files.length > 0 && !files.some(Boolean)) await this.remove(swarm);
    }
  }

  /** A file that has grown too large is rotated first. Only one older file is kept. */
  private append(swarm: string, file: string, line: string): void {
    const path = join(this.home.logsOf(swarm), file);
    try {
      const size = statSync(path, { throwIfNoEntry: false })?.size;
      if (size === undefined) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      else if (size > MAX_FILE_BYTES) renameSync(path, `${path}.old`);
      appendFileSync(path, line);
    } catch (error) {
      this.log.warn({ path, err: error }, "a log line was not written to its file");
    }
  }
}
