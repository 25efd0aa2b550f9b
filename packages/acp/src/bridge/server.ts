import { createServer, type Http2ServerRequest, type Http2ServerResponse } from "node:http2";
import { type Duplex, PassThrough } from "node:stream";
import { readAtMost } from "@roslin/system";
import { type BridgeInfo, type Exit, type Launch, ROUTES } from "./routes.ts";

/** A window that is wider than HTTP/2's usual saves round trips over the broker. */
const WINDOW_BYTES = 1024 * 1024;
const MAX_STREAMS = 24;
const MAX_MESSAGE_BYTES = 64 * 1024;

interface Handlers {
  launch(info: BridgeInfo): Launch;
  mcp(connection: Duplex): void;
  /** `path` is the one that the agent has asked for. */
  model(path: string, request: Http2ServerRequest, response: Http2ServerResponse): void;
}

/** The worker's end of a bridge. Anything in the sandbox could take the bridge's place, so none of it is trusted. */
export class BridgeServer {
  /** The agent's standard streams. */
  readonly stdin = new PassThrough();
  readonly stdout = new PassThrough();
  /** Null if the bridge has ended without a word, as when its sandbox is lost. */
  readonly exited: Promise<Exit | null>;
  readonly info: Promise<BridgeInfo>;
  private onInfo: (info: BridgeInfo) => void = () => {};
  private onExit: (exit: Exit | null) => void = () => {};

  constructor(
    private readonly channel: Duplex,
    private readonly handlers: Handlers,
  ) {
    this.exited = new Promise((resolve) => {
      this.onExit = resolve;
    });
    this.info = new Promise((resolve) => {
      this.onInfo = resolve;
    });
    const settings = { initialWindowSize: WINDOW_BYTES, maxConcurrentStreams: MAX_STREAMS };
    createServer({ settings }, (request, response) => void this.route(request, response).catch(() => this.close()))
      .on("session", (session) => {
        session.setLocalWindowSize(MAX_STREAMS * WINDOW_BYTES);
        session.on("close", () => this.close());
      })
      .emit("connection", channel);
    channel.on("error", () => {}).on("close", () => this.onExit(null));
  }

  close(): void {
    this.channel.destroy();
  }

  private async route(request: Http2ServerRequest, response: Http2ServerResponse): Promise<void> {
    const { url, stream } = request;
    const read = async () => JSON.parse(String(await readAtMost(request, MAX_MESSAGE_BYTES)));
    if (url.startsWith(`${ROUTES.model}/`))
      return this.handlers.model(url.slice(ROUTES.model.length), request, response);
    if (url === ROUTES.launch) {
      const info: BridgeInfo = await read();
      this.onInfo(info);
      return void response.end(JSON.stringify(this.handlers.launch(info)));
    }
    if (url === ROUTES.exit) return this.onExit(await read());
    stream.respond();
    if (url === ROUTES.mcp) return this.handlers.mcp(stream);
    if (url !== ROUTES.stdio) return this.close();
    this.stdin.pipe(stream);
    request.pipe(this.stdout);
  }
}
