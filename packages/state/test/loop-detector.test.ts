import { assistantMessage } from "@roslin/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LoopDetector } from "../src/index.ts";

test("a cycle of up to four turns is counted exactly, whatever came before it", () => {
  fc.assert(
    fc.property(
      fc.array(fc.nat(3)),
      fc.integer({ min: 1, max: 4 }),
      fc.integer({ min: 1, max: 9 }),
      (before, length, times) => {
        const detector = new LoopDetector();
        const cycle = Array.from({ length: length * times }, (_, at) => 10 + (at % length));
        for (const command of [...before, ...cycle]) {
          detector.replied(assistantMessage("", [{ name: "shell", arguments: String(command) }]));
          detector.answered("the same");
          detector.closeTurn();
        }
        expect(detector.worst(6)).toMatchObject({ kind: "same", times });
      },
    ),
  );
});
