import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { text } from "node:stream/consumers";
import { listen } from "@roslin/testkit";
import { expect, test } from "vitest";
import { classify } from "../src/classify.ts";
import { send } from "../src/transport.ts";

const serve = async (handle) => `http://${await listen(createServer(handle))}`;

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
  await expect(send(`${url}/round`, POST)).rejects.toThrow("Redirect loop");
});

test("another origin is sent no header of the caller's but the type of the body and of the answer", async () => {
  const other = await serve((request, response) => response.end(Object.keys(request.headers).sort().join()));
  const url = await serve((_, response) => response.writeHead(308, { location: other }).end());
  const headers = ["Content-Type", "accept", "Authorization", "api-key", "X-Team"].map((name) => [name, "value"]);
  const response = await send(url, { ...POST, headers });
  expect(await response.text()).toBe("accept,connection,content-length,content-type,host");
});

test("a redirect that would turn a POST into a GET is not followed, and the request is not retried", async () => {
  const paths = [];
  const url = await serve((request, response) => {
    paths.push(request.url);
    response.writeHead(301, { location: "/moved" }).end();
  });
  const error = await send(url, POST).catch((thrown) => thrown);
  expect(classify(error, { name: "m", baseUrl: url, key: null, secrets: [] }, false)).toMatchObject({
    kind: "rejected",
    message: expect.stringContaining(`it redirects to ${url}/moved`),
  });
  expect(paths).toEqual(["/"]);
});

test("a user name and password in the URL are sent, unless there is a key", async () => {
  const url = await serve((request, response) => response.end(request.headers.authorization));
  const sent = async (init) => (await send(url.replace("//", "//me:a%40b@"), init)).text();
  expect([await sent(), await sent(POST)]).toEqual([`Basic ${btoa("me:a@b")}`, "key"]);
});

test("an abort ends a request that is still connecting", async () => {
  const silent = createTcpServer();
  const stopping = new AbortController();
  const sending = send(`https://${await listen(silent)}`, { ...POST, signal: stopping.signal });
  const [socket] = await once(silent, "connection");
  stopping.abort(new Error("stopped"));
  const outcome = await Promise.race([sending.catch((error) => error.message), new Promise(setImmediate)]);
  socket.destroy();
  expect(outcome).toBe("stopped");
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
