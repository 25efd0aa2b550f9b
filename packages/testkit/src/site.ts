import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Visit {
  url: URL;
  method: string | undefined;
  headers: IncomingMessage["headers"];
  body: string;
}

/** A page of HTML, or a function that answers by itself, or with a text or with a value to send as JSON. */
export type Route = string | ((visit: Visit, response: ServerResponse) => unknown);

/** A web server on loopback, which records what it is asked. */
export class Site {
  readonly visits: Visit[] = [];
  private readonly server = createServer(async (request, response) => {
    const { method, headers } = request;
    const visit = { url: new URL(request.url ?? "", this.url), method, headers, body: await text(request) };
    this.visits.push(visit);
    const route = this.routes[visit.url.pathname];
    if (route === undefined) return void response.writeHead(404).end();
    const answer = typeof route === "string" ? route : await route(visit, response);
    if (answer === undefined || answer === response) return;
    response.setHeader("content-type", typeof answer === "string" ? "text/html" : "application/json");
    response.end(typeof answer === "string" ? answer : JSON.stringify(answer));
  });

  private constructor(readonly routes: Record<string, Route>) {}

  static async start(routes: Record<string, Route>): Promise<Site> {
    const site = new Site(routes);
    await once(site.server.listen(0, "127.0.0.1"), "listening");
    return site;
  }

  get host(): string {
    return `127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  get url(): string {
    return `http://${this.host}`;
  }

  close(): void {
    this.server.close().closeAllConnections();
  }
}
