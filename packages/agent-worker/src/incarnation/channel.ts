import { encodeFrame, frameReader } from "@roslin/agent";
import type { Channel } from "@roslin/system";
import type { CloneProcess } from "../spares.ts";

/** The worker's end of a clone's pipe. A clone that writes anything but frames is killed, and harms no other. */
export function channelTo(child: CloneProcess["child"]): Channel {
  const { stdin, stdout } = child;
  stdin.on("error", () => {});
  return {
    isOpen: () => !stdout.closed,
    send: (frame) => stdin.write(encodeFrame(frame)),
    listen(onFrame, onClose) {
      const read = frameReader(onFrame);
      stdout.on("error", () => {}).on("close", onClose);
      stdout.on("data", (chunk) => {
        try {
          read(chunk);
        } catch {
          // What follows may rest on a frame that has been lost.
          stdout.destroy();
          child.kill("SIGKILL");
        }
      });
    },
  };
}
