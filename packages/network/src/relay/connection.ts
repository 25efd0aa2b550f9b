import { Duplex } from "node:stream";
import { FRAME, type Frame, uint32, WINDOW_BYTES } from "./frames.ts";

/** One TCP connection in a sandbox, as its relay carries it. Destroying it early resets it. */
export class Connection extends Duplex {
  /** None of its bytes has been asked for. */
  isUntouched = true;
  private credit = WINDOW_BYTES;
  /** The credit that the relay is due. It starts with none, so it reads nothing until this stream is read. */
  private owed = WINDOW_BYTES;
  private isReleased = false;
  private resumeWriting: (() => void) | null = null;

  constructor(
    readonly id: number,
    private readonly send: (type: number, payload?: Buffer) => void,
  ) {
    super();
  }

  receive({ type, payload }: Frame): void {
    if (type === FRAME.data) {
      this.owed += payload.length;
      if (this.push(payload)) this._read();
    } else if (type === FRAME.credit) {
      this.credit += payload.readUInt32BE();
      this.writeIfAllowed();
    } else if (type === FRAME.end) {
      this.push(null);
    } else {
      this.destroy();
    }
  }

  /** Ends this stream, and leaves the connection to the relay. */
  release(): void {
    this.isReleased = true;
    this.destroy();
  }

  override _read(): void {
    if (this.owed < WINDOW_BYTES / 4) return;
    this.isUntouched = false;
    this.send(FRAME.credit, uint32(this.owed));
    this.owed = 0;
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.credit -= chunk.length;
    this.send(FRAME.data, chunk);
    this.resumeWriting = done;
    this.writeIfAllowed();
  }

  override _final(done: () => void): void {
    this.send(FRAME.end);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    if (!this.isReleased && (!this.readableEnded || !this.writableFinished)) this.send(FRAME.reset);
    done(error);
  }

  private writeIfAllowed(): void {
    if (this.credit <= 0) return;
    const resume = this.resumeWriting;
    this.resumeWriting = null;
    resume?.();
  }
}
