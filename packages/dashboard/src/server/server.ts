import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { type Client, installed, messageOf, RoslinError, type Service, toFailure } from "@roslin/client";
import { RESULTS_A_PAGE } from "../api.ts";
import { act } from "./actions.ts";
import { cloneFeed, homeFeed, swarmFeed } from "./feeds.ts";
import { Observations } from "./observations.ts";
import { describeFolder, preview, start } from "./start.ts";
import { Token } from "./token.ts";

const USUAL_PORT = 7474;
/**
 * The accepted Host headers. Any port is allowed, for tunnels. Any other name may be a hostile page's, rebound to
 * loopback.
 */
const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;
const STATUSES: Record<string, number> = {
  bad_input: 400,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  unavailable: 503,
};

/** The service's URL holds the token. */
export async function serveDashboard(client: Client, port: number | undefined): Promise<Service> {
  const server = createServer();
  const listen = (at: number) => once(server.listen(at, "127.0.0.1"), "listening");
  await listen(port ?? USUAL_PORT).catch((error) => {
    if (port === undefined) return listen(0);
    throw new RoslinError("setup", `Cannot listen: ${messageOf(error)}. Choose another --port.`);
  });
  const { port: taken } = server.address() as AddressInfo;
  const token = new Token(client.context, taken);
  const observations = new Observations(client);
  const page = loadPage();

  const route = async (request: IncomingMessage, response: ServerResponse) => {
    const { host = "", origin = `http://${host}`, authorization = "" } = request.headers;
    if (!LOOPBACK.test(host) || origin !== `http://${host}`)
      return refuse(response, 403, "It answers only its own page, on loopback.");
    const { pathname, searchParams } = new URL(request.url ?? "/", "http://localhost");
    // The page holds no data, and without a token says how to get one. It never has a cookie, which every port would get.
    if (pathname === "/")
      return response.writeHead(token.matches(searchParams.get("token")) ? 200 : 401, page.headers).end(page.html);
    if (pathname === "/api/proof")
      return answer(response, 200, { proof: token.proof(searchParams.get("nonce") ?? "") });
    if (!token.matches(authorization.replace(/^Bearer /, "")))
      return refuse(response, 401, "Open the link that `roslin ui` printed.");

    const gone = new AbortController();
    response.on("close", () => gone.abort());
    const [swarm, clone] = [searchParams.get("swarm") ?? "", searchParams.get("clone") ?? ""];
    const from = Math.max(0, Math.floor(Number(searchParams.get("from"))) || 0);
    const isForWriters = request.method === "POST" || pathname === "/api/folder";
    if (isForWriters && (await client.connection()).isWatcher)
      return refuse(response, 403, "The credentials in ROSLIN_NATS_URL are a watcher's, which can only look.");
    switch (`${request.method} ${pathname}`) {
      case "GET /api/home":
        return stream(response, homeFeed(client, observations, gone.signal), gone.signal);
      case "GET /api/swarm":
        return stream(response, swarmFeed(client, observations, swarm, gone.signal), gone.signal);
      case "GET /api/clone":
        return stream(response, cloneFeed(client, observations, { swarm, clone }, gone.signal), gone.signal);
      case "GET /api/edits": {
        const found = await client.open({ swarm, clone }).find();
        return answer(response, 200, await (await observations.of(found)).editsOf(found.clone ?? ""));
      }
      case "GET /api/step": {
        const ends = searchParams.getAll("span").map((span) => span.split(".."));
        const spans = ends.map(([before = "", after = ""]) => ({ before, after }));
        return answer(response, 200, await (await observations.named(swarm)).editsIn(spans));
      }
      case "GET /api/results": {
        const observation = await observations.named(swarm);
        return answer(response, 200, observation.results(searchParams.get("filter") ?? "", from, RESULTS_A_PAGE));
      }
      case "GET /api/diff":
        return answer(response, 200, await (await observations.named(swarm)).diff(from));
      case "GET /api/search": {
        const observation = await observations.named(swarm);
        return answer(response, 200, await observation.search(searchParams.get("text") ?? "", gone.signal));
      }
      case "GET /api/folder":
        return answer(response, 200, await describeFolder(client));
      case "POST /api/act":
        return answer(response, 200, await act(client, observations, request));
      case "POST /api/preview":
        return answer(response, 200, await preview(client, request));
      case "POST /api/start":
        return answer(response, 200, await start(client, request));
      default:
        return refuse(response, 404, "There is nothing here.");
    }
  };
  server.on("request", (request, response) => {
    response.setHeader("cache-control", "no-store").setHeader("x-content-type-options", "nosniff");
    route(request, response).catch((error) => {
      const failure = toFailure(error);
      // The rest of a body that was too long would hold up the connection's next request.
      request.resume();
      if (response.headersSent) response.end(`${JSON.stringify({ error: failure })}\n`);
      else answer(response, STATUSES[failure.code] ?? 500, { error: failure });
    });
  });
  return {
    url: `http://127.0.0.1:${taken}/?token=${token.text}`,
    async close() {
      server.close().closeAllConnections();
      observations.close();
      token.close();
    },
  };
}

function loadPage() {
  const [script = "", style = ""] = ["page.js", "style.css"].map((file) =>
    readFileSync(installed("dist", "dashboard", file), "utf8"),
  );
  const source = (text: string) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const policy = `default-src 'none'; script-src ${source(script)}; style-src ${source(style)}; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`;
  const head =
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">';
  return {
    headers: { "content-type": "text/html", "content-security-policy": policy, "referrer-policy": "same-origin" },
    html: `<!doctype html><html lang="en">${head}<title>Roslin</title><style>${style}</style><body><script type="module">${script}</script></html>`,
  };
}

/** The next frame is not made until the last has been taken, so a slow page gets fewer, and nothing piles up. */
async function stream(response: ServerResponse, frames: AsyncIterable<object>, gone: AbortSignal): Promise<void> {
  response.writeHead(200, { "content-type": "application/x-ndjson" }).flushHeaders();
  for await (const frame of frames) {
    if (!response.write(`${JSON.stringify(frame)}\n`)) await once(response, "drain", { signal: gone }).catch(() => {});
  }
  response.end();
}

function answer(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function refuse(response: ServerResponse, status: number, message: string): void {
  answer(response, status, { error: { code: "bad_input", message } });
}
