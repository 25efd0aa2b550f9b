import { AgentDriver } from "../drivers/agent.ts";
import { serveClone } from "./serve.ts";

// This is a bundle of its own, so that other clones do not pay for the driver.
serveClone(new AgentDriver());
