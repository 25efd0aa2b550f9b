import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { send } from "../src/transport.ts";

async function serve(handle) {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const POST = { method: "POST", body: "words", headers: new Headers({ authorization: "key", "x-api-key": "key" }) };

test("a redirect keeps the body, and takes keys only to the same origin", async () => {
  const echo = async (request, response) =>
    response.end([request.headers.authorization, request.headers["x-api-key"], await text(request)].join());
  const other = await serve(echo);
  const url = await serve((request, response) => {
    const location = { "/near": "/echo", "/far": other, "/round": "/round" }[request.url];
    return location ? response.writeHead(307, { location }).end() : echo(request, response);
  });
  expect(await (await send(`${url}/near`, POST)).text()).toBe("key,key,words");
  expect(await (await send(`${url}/far`, POST)).text()).toBe(",,words");
  expect(await send(`${url}/round`, POST)).toMatchObject({ ok: false, status: 307 });
});

test("an abort ends a reply that has begun, at both ends", async () => {
  let closed = null;
  const url = await serve((_, response) => {
    closed = once(response, "close");
    response.write("so far");
  });
  const cut = new AbortController();
  const reply = await send(url, { ...POST, signal: cut.signal });
  cut.abort();
  await expect(reply.text()).rejects.toThrow();
  await closed;
});
