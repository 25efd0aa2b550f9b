import fc from "fast-check";
import { expect, test } from "vitest";
import { applyChange, changeBetween, NO_REQUEST } from "../src/process/request-change.ts";

const message = fc.record({
  role: fc.constantFrom("user", "assistant", "tool"),
  content: fc.constantFrom("a", "b").map((text) => [{ type: "text", text }]),
});
const revision = fc.record({
  keep: fc.nat(6),
  added: fc.array(message, { maxLength: 4 }),
  system: fc.constantFrom("", "s", "t"),
  tools: fc.constantFrom([], [{ name: "shell" }]),
});

test("the worker rebuilds each request exactly, and is sent no message that it has", () => {
  const property = fc.property(fc.array(revision), (revisions) => {
    let [sent, rebuilt] = [NO_REQUEST, NO_REQUEST];
    for (const { keep, added, ...rest } of revisions) {
      const request = { ...rest, messages: [...sent.messages.slice(0, keep), ...added] };
      const change = JSON.parse(JSON.stringify(changeBetween(sent, request)));
      [sent, rebuilt] = [request, applyChange(rebuilt, change)];
      expect(rebuilt).toEqual(request);
      expect(change.added.length).toBeLessThanOrEqual(added.length);
    }
  });
  fc.assert(property);
});
