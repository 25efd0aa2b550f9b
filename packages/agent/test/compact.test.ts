import { assistantMessage, textOf, tokensInMessages, toolMessage, userMessage, withText } from "@roslin/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { latestTurns } from "../src/compact.ts";

const text = fc.tuple(fc.constantFrom("word ", "7", "😀"), fc.nat(600)).map(([unit, times]) => unit.repeat(times));
const turn = fc.record({ said: text, results: fc.array(text, { maxLength: 4 }), note: fc.option(text) });

test("a compaction keeps the latest whole turns, within its share", () => {
  const property = fc.property(fc.array(turn, { maxLength: 8 }), fc.integer({ min: 200, max: 9000 }), (turns, free) => {
    const history = turns.flatMap(({ said, results, note }, at) => [
      assistantMessage(
        said,
        results.map((_, n) => ({ id: `${at}.${n}`, name: "t", arguments: "{}" })),
      ),
      ...results.map((result, n) => toolMessage(`${at}.${n}`, result)),
      ...(note === null ? [] : [userMessage(note)]),
    ]);
    const whole = [userMessage("goal"), ...history];
    const { kept, from, isClipped } = latestTurns(whole, free, "gap", textOf);
    const shape = (messages) => messages.map((message) => (isClipped ? withText(message, "") : message));
    const isInWords = kept[0].role === "user";
    expect(shape(kept)).toEqual(isInWords ? [userMessage("")] : shape(whole.slice(from)));
    expect(whole[from].role).toBe(turns.length > 0 ? "assistant" : "user");
    expect(kept.every((message) => textOf(message).isWellFormed())).toBe(true);
    expect(tokensInMessages(kept)).toBeLessThanOrEqual(free * 0.6 + 5);
  });
  fc.assert(property);
});
