import type { Preset } from "./preset.ts";

const SETTINGS = { general: { enableAutoUpdate: false }, privacy: { usageStatisticsEnabled: false } };

export const gemini: Preset = {
  command: "gemini",
  package: "@google/gemini-cli@0.72.0",
  // It asks only in Gemini's own protocol, which Roslin does not meter.
  protocols: [],
  login: { variables: ["GEMINI_API_KEY"], files: [".gemini/oauth_creds.json"] },
  configure({ mustAsk, logins }) {
    const selectedType = logins.includes(".gemini/oauth_creds.json") ? "oauth-personal" : "gemini-api-key";
    return {
      args: ["--acp", "--approval-mode", mustAsk ? "default" : "yolo"],
      env: { GEMINI_CLI_TRUST_WORKSPACE: "true", GEMINI_CLI_NO_RELAUNCH: "true", NO_BROWSER: "true" },
      files: { ".gemini/settings.json": JSON.stringify({ ...SETTINGS, security: { auth: { selectedType } } }) },
    };
  },
};
