import { createRequire } from "node:module";
import type { Readable, Writable } from "node:stream";
import { aborted, type ConfinedClient, installed, installedVersion, messageOf } from "@roslin/client";
import { Background } from "./background.ts";
import { callTool } from "./call.ts";
import { instructionsFor, readSkill } from "./guide.ts";
import type { ServerState } from "./tool.ts";
import { TOOLS } from "./tools/index.ts";

type Sdk = typeof import("./sdk.ts");

interface Streams {
  input: Readable;
  output: Writable;
  warn(text: string): void;
  signal: AbortSignal;
}

/** Serves one client until it leaves or `signal` aborts. A swarm that is starting then is still started. */
export async function serveMcp(roslin: ConfinedClient, { input, output, warn, signal }: Streams): Promise<void> {
  const sdk = createRequire(import.meta.url)(installed("dist", "mcp-sdk.js")) as Sdk;
  const state: ServerState = { roslin, background: new Background(), shownQuestions: new Set() };
  const left = new Promise((resolve) => input.once("end", resolve).once("close", resolve));
  const connection = sdk.serveStdio(() => createServer(sdk, state), {
    transport: new sdk.StdioServerTransport(input, output),
    onerror: (error) => warn(roslin.redactor.text(messageOf(error))),
  });
  const broken = new Promise((resolve) => output.once("error", resolve));
  await Promise.race([left, broken, aborted(signal)]);
  await connection.close();
  await state.background.settled();
}

function createServer({ McpServer }: Sdk, state: ServerState) {
  const { roslin } = state;
  const server = new McpServer(
    { name: "roslin", version: installedVersion() },
    { instructions: instructionsFor(roslin) },
  );
  for (const tool of TOOLS) {
    const { name, description, effect, needs } = tool;
    if (needs && !roslin.policy.has(needs)) continue;
    const annotations = {
      readOnlyHint: effect === "reads",
      destructiveHint: effect === "works" || effect === "ends",
      openWorldHint: effect === "works",
    };
    server.registerTool(name, { description, inputSchema: tool.input(), annotations }, (args, { mcpReq }) =>
      callTool(tool, args, state, mcpReq.signal),
    );
  }
  const about = { description: "How to write a good goal file, and run it", mimeType: "text/markdown" };
  server.registerResource("skill", "roslin://skill/SKILL.md", about, ({ href: uri }) => ({
    contents: [{ uri, mimeType: about.mimeType, text: readSkill() }],
  }));
  return server;
}
