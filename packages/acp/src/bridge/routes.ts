// The bridge is a process in the sandbox that starts the agent. It is an HTTP/2 client of the clone's worker, over its
// own standard streams. So the agent's protocol, its model requests and its MCP connections share one channel, with flow
// control, and the sandbox needs no network.

export const ROUTES = {
  /** Sends a `BridgeInfo`, and is answered with a `Launch`. */
  launch: "/launch",
  /** Carries the agent's standard input and output. */
  stdio: "/stdio",
  /** Sends an `Exit`. */
  exit: "/exit",
  /** Carries one connection to Roslin's tools. */
  mcp: "/mcp",
  /** Comes before the path of a request that the agent has made to the endpoint. */
  model: "/model",
};

export interface BridgeInfo {
  /** The address on the sandbox's loopback at which the bridge listens, and the stand-in key that it asks for. */
  origin: string;
  key: string;
  /** The command that connects its standard streams to Roslin's tools. */
  mcp: { command: string; args: string[]; env: Record<string, string> };
}

export interface Launch {
  command: string;
  args: string[];
  env: Record<string, string>;
  /** The texts of files, by their paths in the sandbox's home. */
  files: Record<string, string>;
}

export interface Exit {
  code: number | null;
  signal: string | null;
  /** Why it could not be started, as a code such as ENOENT. */
  fault?: string;
  /** The end of its standard error. */
  stderr: string;
}
