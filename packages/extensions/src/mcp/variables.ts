import type { McpServer } from "@roslin/protocol";
import { fillVariables, requireTrustedServer } from "@roslin/system";
import type { ExtensionContext } from "../context.ts";

/** Fills in `${NAME}`, `${env:NAME}` and `${NAME:-default}` here, so that a token is never stored with the goal. */
export function expanded(server: McpServer, { env, addSecret }: ExtensionContext): McpServer {
  requireTrustedServer(env, server);
  const fill = (typed: string, field = "") => {
    const { text, secrets, unset } = fillVariables(typed, field, env);
    if (unset) throw new Error(`the variable ${unset} is not set. Export it, or add it to .env`);
    secrets.forEach(addSecret);
    return text;
  };
  const each = (map: Record<string, string>) =>
    Object.fromEntries(Object.entries(map).map(([field, text]) => [field, fill(text, field)]));
  return server.type === "stdio"
    ? { ...server, command: fill(server.command), args: server.args.map((word) => fill(word)), env: each(server.env) }
    : { ...server, url: fill(server.url), headers: each(server.headers) };
}
