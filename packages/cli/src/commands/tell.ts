import { listNames } from "@roslin/client";
import { defineCommand, EXIT, TARGET } from "../command.ts";
import { allWords, noteDelivery, WORDS } from "./words.ts";

export const tell = defineCommand({
  usage: "tell <target> [text..]",
  describe: "Send an instruction to a clone, or to a swarm's lead",
  args: {
    target: TARGET,
    text: WORDS,
    wait: { type: "boolean", describe: "Return only when the model has it" },
    now: { type: "boolean", describe: "Cut the reply under way, and drop the calls that have not begun" },
  },
  async run({ target, text, wait, now, _ }, { roslin, console }) {
    const told = await roslin.open(target).tell(allWords(text, _).join(" "), { now, wait });
    const { unheard = [] } = told;
    console.result(told, () => [`Told ${listNames(told.clones)}.`]);
    noteDelivery(told, console);
    const { clones } = await roslin.open(told.swarm).status();
    for (const { name, status, reason } of told.resume || wait ? [] : clones) {
      const isDeaf = ["paused", "skipped"].includes(status) || (status === "pending" && reason?.startsWith("starts"));
      if (isDeaf && told.clones.includes(name))
        console.note(`${name} is ${status} (${reason}), and reads it when it runs.`);
    }
    if (unheard.length === 0) return EXIT.succeeded;
    const lacking = clones.filter(({ name }) => unheard.includes(name));
    for (const { name, status } of lacking)
      console.warn(`It is stored, but has not reached ${name}'s model. Its status is ${status}.`);
    return lacking.some(({ status }) => ["paused", "pending", "waiting"].includes(status)) ? EXIT.paused : EXIT.failed;
  },
});
