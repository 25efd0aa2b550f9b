import { connectTools } from "./mcp-command.ts";
import { runBridge } from "./run.ts";

const [role, origin = ""] = process.argv.slice(2);
if (role === "mcp") connectTools(origin, process.env.ROSLIN_BRIDGE_KEY ?? "");
else void runBridge();
