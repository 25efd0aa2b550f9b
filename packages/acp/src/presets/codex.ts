import { type Preset, REQUEST_TIMEOUT_MS } from "./preset.ts";

const SETTINGS = `check_for_update_on_startup = false
analytics.enabled = false
otel.metrics_exporter = "none"
features.plugins = false
`;

export const codex: Preset = {
  command: "codex-acp",
  package: "@agentclientprotocol/codex-acp@2.13.0",
  protocols: ["responses"],
  login: { variables: ["CODEX_API_KEY"], files: [".codex/auth.json"] },
  configure({ endpoint, mustAsk }) {
    const metered =
      endpoint &&
      `model = ${JSON.stringify(endpoint.model)}
model_context_window = ${endpoint.context}
model_provider = "roslin"
web_search = "disabled"

[model_providers.roslin]
name = "Roslin"
base_url = "${endpoint.origin}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
stream_idle_timeout_ms = ${REQUEST_TIMEOUT_MS}
`;
    return {
      // It has no mode that asks before every command. In this one it asks before any that writes or uses the network.
      env: { NO_BROWSER: "1", INITIAL_AGENT_MODE: mustAsk ? "read-only" : "agent-full-access" },
      files: { ".codex/config.toml": SETTINGS + (metered ?? "") },
    };
  },
};
