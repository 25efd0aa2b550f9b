import type { McpServer } from "@roslin/protocol";
import { MCP_VARIABLE, requireTrustedServer, secretsIn } from "@roslin/system";
import type { ExtensionContext } from "../context.ts";

/** Fills in `${NAME}`, `${env:NAME}` and `${NAME:-default}` here, so that a token is never stored with the goal. */
export function expanded(server: McpServer, { env, addSecret }: ExtensionContext): McpServer {
  requireTrustedServer(env, server);
  const fill = (text: string, field = "") => {
    const filled = text.replace(MCP_VARIABLE, (_match, name: string, otherwise?: string) => {
      const value = env[name] || otherwise;
      if (value === undefined) throw new Error(`the variable ${name} is not set. Export it, or add it to .env`);
      secretsIn({ [name]: value, [field]: value }).forEach(addSecret);
      return value;
    });
    secretsIn({ [field]: filled }).forEach(addSecret);
    return filled;
  };
  const each = (map: Record<string, string>) =>
    Object.fromEntries(Object.entries(map).map(([field, text]) => [field, fill(text, field)]));
  return server.type === "stdio"
    ? { ...server, command: fill(server.command), args: server.args.map((word) => fill(word)), env: each(server.env) }
    : { ...server, url: fill(server.url), headers: each(server.headers) };
}
