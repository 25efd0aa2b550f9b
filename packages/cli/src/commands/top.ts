import { RoslinError } from "@roslin/client";
import { defineCommand } from "../command.ts";
import { showTop } from "../top/top.ts";

export const top = defineCommand({
  usage: "top [target]",
  describe: "Watch swarms live, and steer them",
  args: { target: { type: "string", describe: "SWARM or SWARM/CLONE" } },
  async run({ target }, { roslin, console, interrupts }) {
    if (!console.isJson && !(console.isAttended && console.out.isTerminal))
      throw new RoslinError("bad_input", "`top` needs a terminal. `roslin ps`, or --json, prints the same once.");
    const found = target === undefined ? null : await roslin.open(target).find();
    if (console.isJson) {
      const state = found ? (await roslin.open(found.swarm).observe()).overview() : { swarms: await roslin.list() };
      console.result(state, () => []);
    } else await showTop(roslin, console, found, interrupts.catch());
  },
});
