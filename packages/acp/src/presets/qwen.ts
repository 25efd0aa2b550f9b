import { AGENT_MCP_SERVER } from "@roslin/protocol";
import { type Preset, REQUEST_TIMEOUT_MS } from "./preset.ts";

export const qwen: Preset = {
  command: "qwen",
  package: "@qwen-code/qwen-code@0.15.10",
  protocols: ["chat", "messages"],
  login: { variables: [], files: [".qwen/oauth_creds.json"] },
  configure({ endpoint, mustAsk }) {
    const auth = !endpoint ? "qwen-oauth" : endpoint.protocol === "chat" ? "openai" : "anthropic";
    const settings = {
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
      // Its memory would be lost with the clone's home, and costs requests of its own.
      memory: { enableManagedAutoMemory: false },
      // With this tool, it would hide Roslin's tools from the model until that searched for them.
      tools: { exclude: ["tool_search"] },
      // Roslin's tools ask for consent themselves.
      permissions: { allow: [`mcp__${AGENT_MCP_SERVER}`] },
      model: endpoint
        ? { generationConfig: { timeout: REQUEST_TIMEOUT_MS, contextWindowSize: endpoint.context } }
        : undefined,
    };
    return {
      args: ["--acp", "--auth-type", auth, "--approval-mode", mustAsk ? "default" : "yolo"],
      env: { QWEN_CODE_NO_RELAUNCH: "1", QWEN_CODE_DISABLE_PRECONNECT: "1" },
      files: { ".qwen/settings.json": JSON.stringify(settings) },
    };
  },
};
