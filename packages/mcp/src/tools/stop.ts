import { listNames } from "@roslin/client";
import * as z from "zod";
import { defineTool, targetArg } from "../tool.ts";

export const stop = defineTool({
  name: "stop",
  description: "End a swarm, or a clone and those below it. Its results and changes so far can still be read.",
  input: () => z.strictObject({ target: targetArg() }),
  effect: "ends",
  async run({ target }, { open, background }) {
    const swarm = await open(target);
    const stopped = swarm.stop().then(({ clones }) => ({ swarm: swarm.name, stopped: listNames(clones) || "none" }));
    return background.run(swarm.name, stopped);
  },
});
