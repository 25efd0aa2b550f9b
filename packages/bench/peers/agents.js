import { Agent, run, setOpenAIAPI, setTracingDisabled, tool } from "@openai/agents";
import { INSTRUCTIONS, MOST_STEPS, SHELL, serve } from "./serve.js";

setOpenAIAPI("chat_completions");
setTracingDisabled(true);

const { name, description, schema: parameters, run: execute } = SHELL;
const tools = [tool({ name, description, parameters, execute })];
const agent = new Agent({ name: "worker", instructions: INSTRUCTIONS, model: "scripted", tools });

await serve((goal) => run(agent, goal, { maxTurns: MOST_STEPS }));
