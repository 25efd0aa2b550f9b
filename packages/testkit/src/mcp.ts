import { Client, type VersionNegotiationOptions } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { installed, pick } from "@roslin/system";
import type { Lab } from "./lab.ts";

/** The official MCP client, connected to a lab's `roslin mcp`. */
export class McpCaller {
  /** What the client could not read, such as a line on standard output that is no message. */
  readonly faults: Error[] = [];
  readonly client: Client;

  private constructor(versionNegotiation: VersionNegotiationOptions | undefined) {
    this.client = new Client({ name: "test", version: "1" }, { versionNegotiation });
    this.client.onerror = (error) => this.faults.push(error);
  }

  static async start(lab: Lab, flags: string[] = [], versionNegotiation?: VersionNegotiationOptions) {
    const caller = new McpCaller(versionNegotiation);
    const args = [installed("dist", "cli.js"), "mcp", ...flags];
    const env = pick(lab.env, () => true);
    await caller.client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: lab.folder, env }));
    return caller;
  }

  /** A tool's text. A tool's error is thrown. */
  async text(name: string, args: Record<string, unknown> = {}): Promise<string> {
    const { content, isError } = await this.client.callTool({ name, arguments: args });
    const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
    if (isError) throw new Error(text);
    return text;
  }

  async json(name: string, args?: Record<string, unknown>): Promise<unknown> {
    return JSON.parse(await this.text(name, args));
  }

  close(): Promise<void> {
    return this.client.close();
  }
}
