import { NatsError } from "nats";
import { expect, test } from "vitest";
import { replicasOf, retryUnanswered } from "../src/connection.ts";

/** A request that the broker refuses once, and then answers. */
function refusedOnce(err_code, description) {
  const refusals = [Object.assign(new NatsError(description, "404"), { api_error: { err_code, description } })];
  return () => (refusals.length > 0 ? Promise.reject(refusals.pop()) : Promise.resolve("answered"));
}

test.for([
  [10008, "JetStream system temporarily unavailable"],
  [10059, "stream not found"],
])("a request is repeated after a refusal that passes: %s, %s", async ([code, description]) => {
  expect(await retryUnanswered("the broker", refusedOnce(code, description))).toBe("answered");
});

test("any other refusal is final, and one that does not pass is named", async () => {
  await expect(retryUnanswered("the broker", refusedOnce(10003, "bad request"))).rejects.toThrow("bad request");
  await expect(retryUnanswered("the broker", refusedOnce(10059, "stream not found"), 0)).rejects.toMatchObject({
    code: "unavailable",
    message: expect.stringContaining("stream not found"),
  });
});

test("only a server that keeps its replicas alike is trusted with them", () => {
  const replicas = (version, cluster) => replicasOf({ info: { version, cluster } }, { url: "" });
  expect([replicas("2.9.10"), replicas("2.10.0", "c"), replicas("2.15.0", "c"), replicas("3.0.0", "c")]).toEqual([
    1, 3, 3, 3,
  ]);
  expect(() => replicas("2.9.25", "c")).toThrow(/nats-server 2\.9\.25.*Upgrade/);
});
