import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { channelTo } from "../src/incarnation/channel.ts";

test("a clone that writes anything but frames is killed, and nothing after that is taken from it", async () => {
  const child = spawn("sh", ["-c", `printf '{"id":1}\\nwords\\n{"id":2}\\n'; exec cat`]);
  const frames = [];
  channelTo(child).listen(
    (frame) => frames.push(frame),
    () => {},
  );
  expect([await once(child, "exit"), frames]).toEqual([[null, "SIGKILL"], [{ id: 1 }]]);
});
