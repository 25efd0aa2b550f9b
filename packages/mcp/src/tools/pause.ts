import * as z from "zod";
import { defineTool, targetArg } from "../tool.ts";

export const pause = defineTool({
  name: "pause",
  description: "Pause a swarm, or a clone and those below it. All work is kept, and `resume` goes on.",
  input: () => z.strictObject({ target: targetArg() }),
  effect: "pauses",
  async run({ target }, { open, background }) {
    const swarm = await open(target);
    const paused = { swarm: swarm.name, next: "It is paused. `resume` goes on with what is unfinished." };
    return background.run(
      swarm.name,
      swarm.pause().then(() => paused),
    );
  },
});
