import { httpError } from "@roslin/testkit";
import { encode } from "gpt-tokenizer/encoding/o200k_base";

const sizeOf = ({ tools = [], messages }) => encode(JSON.stringify([tools, messages])).length;
export const FORGETFUL = { text: "Things were done." };

/** A model that enforces a context window, counting tokens as OpenAI does. Its `step` goes on across compactions. */
export async function windowed(lab, window, reply, { refusal = "E4711", summary = () => FORGETFUL } = {}) {
  const steps = new Map();
  const refused = [];
  const model = await lab.model(async (turn) => {
    const input = sizeOf(turn.body);
    if (input + turn.body.max_tokens > window) {
      refused.push(turn);
      return httpError(400, refusal);
    }
    const usage = { input, output: 20 };
    if (turn.tools.length === 0) return { ...summary(turn), usage };
    steps.set(turn.clone, (steps.get(turn.clone) ?? 0) + 1);
    return { ...(await reply({ ...turn, step: steps.get(turn.clone) })), usage };
  });
  return { model, refused };
}
