import type { EndpointAccess, Preset } from "./preset.ts";

const SDKS = { chat: "@ai-sdk/openai-compatible", responses: "@ai-sdk/openai", messages: "@ai-sdk/anthropic" };
const DISABLED = ["AUTOUPDATE", "LSP_DOWNLOAD"];
/** These reach for the network, and only its own providers need them. */
const DISABLED_IF_METERED = ["MODELS_FETCH", "DEFAULT_PLUGINS"];

export const opencode: Preset = {
  command: "opencode",
  package: "opencode-ai@1.19.5",
  protocols: ["responses", "messages", "chat"],
  login: { variables: [], files: [".local/share/opencode/auth.json"] },
  configure({ endpoint, mustAsk }) {
    const permission = mustAsk ? { bash: "ask", edit: "ask", webfetch: "ask" } : "allow";
    const disabled = [...DISABLED, ...(endpoint ? DISABLED_IF_METERED : [])];
    const config = { permission, share: "disabled", ...(endpoint && providerFor(endpoint)) };
    return {
      args: ["acp"],
      env: {
        ...Object.fromEntries(disabled.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
      },
    };
  },
};

function providerFor({ origin, key, protocol, model, context, maxOutput }: EndpointAccess) {
  const options = { baseURL: `${origin}/v1`, apiKey: key, timeout: false };
  const models = { [model]: { limit: { context, output: maxOutput } } };
  return {
    model: `roslin/${model}`,
    enabled_providers: ["roslin"],
    provider: { roslin: { npm: SDKS[protocol], options, models } },
    // A session's title would cost a request.
    agent: { title: { disable: true } },
  };
}
