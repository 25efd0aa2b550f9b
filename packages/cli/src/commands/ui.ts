import { aborted, RoslinError } from "@roslin/client";
import { defineCommand } from "../command.ts";

export const ui = defineCommand({
  usage: "ui",
  describe: "Serve the dashboard on this machine's loopback",
  args: { port: { type: "number", requiresArg: true, describe: "Default: 7474, or any that is free" } },
  async run({ port }, { roslin, console, interrupts }) {
    if (port !== undefined && !(Number.isInteger(port) && port >= 0 && port <= 65535))
      throw new RoslinError("bad_input", "--port takes a number up to 65535.");
    const { url, close } = await roslin.dashboard({ port });
    const signal = interrupts.catch();
    console.result({ url }, () => [url]);
    console.note("The dashboard is up. That link holds its token. Ctrl-C stops it.");
    await aborted(signal);
    await close();
  },
});
