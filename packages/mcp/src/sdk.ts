// This is a bundle of its own, so that no other command has to read the SDK when it starts.
export { McpServer } from "@modelcontextprotocol/server";
export { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
