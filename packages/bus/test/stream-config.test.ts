import { expect, test } from "vitest";
import { configChanges, wantedConfig } from "../src/stream-config.ts";

test("a stream gains replicas, and never loses one", () => {
  const [one, three] = [wantedConfig("ledger", 1), wantedConfig("ledger", 3)];
  expect(configChanges(one, three)).toEqual([["num_replicas", 3]]);
  expect(configChanges(three, one)).toEqual([]);
});
