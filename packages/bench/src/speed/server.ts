import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { chat, finish, type Reply } from "@roslin/testkit/cluster";

/** One request. An agent is known by the words "as NAME." in its goal, since the peers send no header. */
export interface Visit {
  agent: string;
  step: number;
  /** The last message. */
  news: string;
  atMs: number;
}

export type Script = (visit: Visit) => Reply | Promise<Reply>;

interface Body {
  stream?: boolean;
  messages: { role: string; content: unknown }[];
}

/** The scripted model of every contender. Unlike the tests' server, it checks no history, so it takes little time. */
export class Server {
  visits: Visit[] = [];
  script: Script = () => ({ text: "Done." });
  private calls = 0;
  private readonly http = createServer((request, response) => {
    this.answer(request, response).catch(() => response.destroy());
  });

  static async start(): Promise<Server> {
    const server = new Server();
    await once(server.http.listen(0, "127.0.0.1"), "listening");
    return server;
  }

  get env() {
    const { port } = this.http.address() as AddressInfo;
    return { OPENAI_BASE_URL: `http://127.0.0.1:${port}/v1`, OPENAI_API_KEY: "sk-bench-0123456789" };
  }

  follow(script: Script): void {
    [this.script, this.visits] = [script, []];
  }

  close(): void {
    this.http.close().closeAllConnections();
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const send = (type: string, body: string) => void response.writeHead(200, { "content-type": type }).end(body);
    if (request.method === "GET")
      return send("application/json", JSON.stringify({ data: [{ id: "scripted", max_model_len: 200_000 }] }));

    const raw = await text(request);
    const atMs = performance.now();
    const { stream, messages } = JSON.parse(raw) as Body;
    const visit = {
      agent: /\bas ([\w-]+)\./.exec(JSON.stringify(messages[1]))?.[1] ?? "",
      step: messages.filter(({ role }) => role === "assistant").length + 1,
      news: JSON.stringify(messages.at(-1)?.content),
      atMs,
    };
    this.visits.push(visit);
    const scripted = await this.script(visit);
    // A peer ends with its answer, and Roslin, which alone streams, with a call of `finish`.
    const reply = {
      ...(stream && !scripted.calls ? finish(scripted.text) : scripted),
      usage: { input: Math.ceil(raw.length / 4), output: 10 },
    };
    const newId = () => `call-${++this.calls}`;
    if (stream) send("text/event-stream", [...chat.events(reply, newId, { model: "scripted" } as never, {})].join(""));
    else send("application/json", JSON.stringify(completionOf(reply, newId)));
  }
}

function completionOf(
  { text = null, calls, usage }: Omit<Reply, "text"> & { text?: string | null },
  newId: () => string,
) {
  const made = calls?.map(({ name, input }) => ({
    id: newId(),
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  const message = { role: "assistant", content: text, tool_calls: made };
  const { input = 0, output = 0 } = usage ?? {};
  return {
    id: newId(),
    object: "chat.completion",
    choices: [{ index: 0, message, finish_reason: made ? "tool_calls" : "stop" }],
    usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
  };
}
