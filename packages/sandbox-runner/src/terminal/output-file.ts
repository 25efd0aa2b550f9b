import { closeSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import type { OutputFolder } from "./output-folder.ts";

const MAX_FILE_BYTES = 16 * 1024 * 1024;
/** Most commands print less than this, and never need a file. */
const BUFFER_CHARS = 4096;

/** A command's output on disk, up to a cap, where the clone can search it. */
export class OutputFile {
  private buffered = "";
  private descriptor: number | null = null;
  private bytes = 0;
  private isOnDisk = false;
  private isClosed = false;

  /** `inside` is the folder's path as the sandbox sees it. */
  constructor(
    private readonly folder: OutputFolder,
    private readonly name: string,
    private readonly inside: string,
  ) {}

  write(text: string): void {
    if (this.bytes >= MAX_FILE_BYTES) return;
    this.buffered += text;
    if (this.isOnDisk || this.buffered.length > BUFFER_CHARS) this.flush();
  }

  /** Where the sandbox finds the file. After this call, every write goes straight to the file. */
  path(): string {
    this.flush();
    return `${this.inside}/${this.name}`;
  }

  close(): void {
    this.isClosed = true;
    if (this.descriptor !== null) closeSync(this.descriptor);
    this.descriptor = null;
  }

  private flush(): void {
    // A final "\r" waits to see whether it is half of a line ending.
    const held = this.buffered.endsWith("\r") ? "\r" : "";
    const text = this.buffered.slice(0, this.buffered.length - held.length).replaceAll("\r\n", "\n");
    const bytes = Buffer.from(text).subarray(0, MAX_FILE_BYTES - this.bytes);
    this.buffered = held;
    this.bytes += bytes.length;
    try {
      if (!this.isOnDisk) this.folder.makeRoom(MAX_FILE_BYTES);
      this.isOnDisk = true;
      this.descriptor ??= openSync(join(this.folder.path, this.name), "a");
      this.folder.grew(this.name, writeSync(this.descriptor, bytes));
    } catch {
      // With a full disk the file ends here, and the command goes on.
      this.bytes = MAX_FILE_BYTES;
    }
    if (this.isClosed) this.close();
  }
}
