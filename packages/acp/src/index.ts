export { Agent, type TurnEnding } from "./agent.ts";
export { BridgeServer } from "./bridge/server.ts";
export { endOf } from "./exits.ts";
export { launchOf, readLogin } from "./launch.ts";
