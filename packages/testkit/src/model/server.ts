import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { messageOf } from "@roslin/base";
import { chat } from "./chat.ts";
import { messages } from "./messages.ts";
import { responses } from "./responses.ts";
import { httpError, type ProviderProtocol, Refusal, replyFrom, requireThat, type Script, type Turn } from "./script.ts";

const PROTOCOLS: Record<string, ProviderProtocol> = {
  "/v1/chat/completions": chat,
  "/v1/messages": messages,
  "/v1/responses": responses,
};

/** A shared stack remembers what it has learned about an address, so no two servers of this process get the same. */
const usedUrls = new Set<string>();

/** A model server that follows a script. It speaks each provider's protocol, and refuses the histories that they do. */
export class ModelServer {
  readonly turns: Turn[] = [];
  /** Requests that a provider would have refused, and turns that the script did not foresee. */
  readonly faults: string[] = [];
  /** The refusals that a client could not have foreseen. */
  readonly refusals: string[] = [];
  /** What it answers at a path that is not a protocol's. */
  readonly pages: Record<string, object> = { "/v1/models": { data: [{ id: "scripted", max_model_len: 200_000 }] } };
  private calls = 0;
  private readonly server = createServer((request, response) => {
    this.answer(request, response).catch((error) => {
      // A client that was killed in mid-request has done nothing wrong.
      if (!request.complete) return;
      (error instanceof Refusal ? this.refusals : this.faults).push(messageOf(error));
      httpError(400, messageOf(error), {}, error instanceof Refusal ? error.code : undefined).raw?.(response);
    });
  });

  private constructor(private readonly script: Script) {}

  static async start(script: Script, address = "127.0.0.1"): Promise<ModelServer> {
    const model = new ModelServer(script);
    await once(model.server.listen(0, address), "listening");
    if (usedUrls.has(model.url)) return ModelServer.start(script, address).finally(() => model.close());
    usedUrls.add(model.url);
    return model;
  }

  get url(): string {
    const { address, port } = this.server.address() as AddressInfo;
    return `http://${address}:${port}/v1`;
  }

  turnsOf(clone: string): Turn[] {
    return this.turns.filter((turn) => turn.clone === clone);
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method === "GET" || request.url?.startsWith("/api/")) {
      const page = this.pages[request.url ?? ""];
      response.writeHead(page ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(page));
      return;
    }
    const protocol = PROTOCOLS[request.url?.replace(/^\/openai/, "") ?? ""];
    if (!protocol) throw new Error(`there is nothing at ${request.url}`);
    const body = JSON.parse(await text(request), (_key, value: unknown) => {
      requireThat(typeof value !== "string" || value.isWellFormed(), "a string holds half of a surrogate pair");
      return value;
    });
    const [swarm = "", clone = ""] = String(request.headers["x-roslin-clone"]).split("/");
    const turn = { swarm, clone, headers: request.headers, body, ...protocol.read(body as never, request.headers) };
    this.turns.push(turn);

    const reply = await replyFrom(this.script, turn);
    if (reply.raw) return reply.raw(response);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of protocol.events(reply, () => `call-${++this.calls}`, body as never, request.headers))
      response.write(event);
    response.end();
  }
}
