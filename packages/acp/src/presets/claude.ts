import { type Preset, REQUEST_TIMEOUT_MS } from "./preset.ts";

export const claude: Preset = {
  command: "claude-agent-acp",
  package: "@agentclientprotocol/claude-agent-acp@0.49.0",
  protocols: ["messages"],
  login: { variables: ["CLAUDE_CODE_OAUTH_TOKEN"], files: [".claude/.credentials.json"] },
  configure({ endpoint, mustAsk }) {
    // A rule that asks outranks any that the project's own settings allow.
    const ask = ["Bash", "Edit", "Write", "NotebookEdit"];
    const permissions = mustAsk ? { defaultMode: "default", ask } : { defaultMode: "bypassPermissions" };
    // Its search runs at the provider.
    const deny = endpoint ? ["WebSearch"] : [];
    return {
      env: {
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        DISABLE_AUTOUPDATER: "1",
        IS_SANDBOX: "1",
        API_TIMEOUT_MS: String(REQUEST_TIMEOUT_MS),
      },
      files: { ".claude/settings.json": JSON.stringify({ permissions: { ...permissions, deny } }) },
    };
  },
};
