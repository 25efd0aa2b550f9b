import { once } from "node:events";
import { get } from "node:http";
import { createServer } from "node:net";
import { Dialer, Guard } from "@roslin/network";
import { listen } from "@roslin/testkit";
import { expect, test } from "vitest";
import { openProxy } from "../src/proxy.ts";

test("an answer that cannot be passed on to the browser is refused, and throws nowhere", async () => {
  const site = createServer((socket) =>
    socket.on("error", () => {}).once("data", () => socket.end("HTTP/1.1 099 x\r\n\r\n")),
  );
  const { port, close } = await openProxy(new Dialer(new Guard({ allow: ["127.0.0.1"] }), {}));
  const [response] = await once(get({ host: "127.0.0.1", port, path: `http://${await listen(site)}/` }), "response");
  expect(response.resume().statusCode).toBe(403);
  close();
});
