import { randomUUID } from "node:crypto";
import { tool } from "@langchain/core/tools";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { ChatOpenAI } from "@langchain/openai";
import { INSTRUCTIONS, MOST_STEPS, SHELL, serve } from "./serve.js";

const { run, ...definition } = SHELL;
const agent = createReactAgent({
  llm: new ChatOpenAI({ model: "scripted", streaming: false }),
  tools: [tool(run, definition)],
  prompt: INSTRUCTIONS,
  checkpointer: SqliteSaver.fromConnString("checkpoints.db"),
});

await serve((goal) =>
  agent.invoke(
    { messages: [{ role: "user", content: goal }] },
    { recursionLimit: 2 * MOST_STEPS, configurable: { thread_id: randomUUID() } },
  ),
);
