import type { Run, SwarmHandle } from "@roslin/client";
import type { Console } from "../console.ts";
import { InputPanel } from "./input-panel.ts";

/** Lets a user type while a swarm is followed. A line goes to the followed clone or the lead, or to `@name`. */
export function openInputPanel(run: Run, swarm: SwarmHandle, console: Console, summary: () => string[]): InputPanel {
  const receiver = run.clone ?? (run.spec.clones.at(-1)?.last ? "the lead" : "every top-level clone");
  const input: InputPanel = new InputPanel(console, {
    async act(entry) {
      if (entry.type === "reply") {
        const { clone, number } = entry.question;
        await swarm.clone(clone).reply(entry.reply, { question: number });
        return;
      }
      const { clones } = await swarm.clone(entry.clone ?? run.clone).tell(entry.text);
      const [told] = clones.length === 1 ? (await swarm.clone(clones[0]).status()).clones : [];
      if (told?.status === "pending" && told.reason)
        console.note(`${told.name} will read it when it starts (${told.reason}).`);
    },
    header: (hint) => [
      ...summary(),
      console.err.colors.dim(hint ?? `Type to tell ${receiver}, or @name to tell another`),
    ],
    interrupt() {
      // With the terminal as it was, a second Ctrl-C is a real signal.
      void input.close();
      process.kill(process.pid, "SIGINT");
    },
    end() {
      void input.close();
      console.note("Typing is off. `roslin ps` shows any question, and how to answer it.");
    },
  });
  return input;
}
