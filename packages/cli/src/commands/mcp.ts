import { CONFINED_PERMISSIONS } from "@roslin/client";
import { serveMcp } from "@roslin/mcp";
import { defineCommand, listOption } from "../command.ts";

export const mcp = defineCommand({
  usage: "mcp [folder]",
  describe: "Serve Roslin to another agent, as an MCP server on standard input and output",
  args: {
    folder: { type: "string", describe: "The project that the agent may work in. Default: the current folder" },
    accept: listOption(`What the agent may use: ${Object.keys(CONFINED_PERMISSIONS).join(", ")}, or all`),
  },
  async run({ folder, accept }, { roslin, console, interrupts }) {
    // Standard output is the protocol's, even for an error.
    console.isJson = false;
    const client = roslin.confine({ folder, accept });
    const signal = AbortSignal.any([interrupts.catch(), interrupts.catchHangUp()]);
    if (console.stdin.isTTY) console.note("This waits for an MCP client. docs/mcp.md says how to set one up.");
    await serveMcp(client, { input: console.stdin, output: console.stdout, warn: console.warn, signal }).finally(() =>
      client.close(),
    );
  },
});
