import type { Run, SwarmHandle } from "@roslin/client";
import type { Console } from "../console.ts";
import { Seat } from "./input-panel.ts";

/** Typing beside a swarm that is being followed. A line goes to the followed clone or the lead, or to `@name`. */
export function takeFeedback(run: Run, swarm: SwarmHandle, console: Console, summary: () => string[]): Seat {
  const receiver = run.clone ?? (run.spec.clones.at(-1)?.last ? "the lead" : "every top-level clone");
  const seat: Seat = new Seat(console, {
    async act(intention) {
      if (intention.type === "reply") {
        const { clone, number } = intention.question;
        await swarm.clone(clone).reply(intention.reply, { question: number });
        return;
      }
      const { clones } = await swarm.clone(intention.clone ?? run.clone).tell(intention.text);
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
      void seat.close();
      process.kill(process.pid, "SIGINT");
    },
    end() {
      void seat.close();
      console.note("Typing is off. `roslin ps` shows any question, and how to answer it.");
    },
  });
  return seat;
}
