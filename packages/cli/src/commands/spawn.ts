import { defineCommand, REQUIRED, textOption } from "../command.ts";
import { noteDelivery } from "./words.ts";

export const spawn = defineCommand({
  usage: "spawn <swarm> <name>",
  describe: "Add a clone to a swarm",
  args: {
    swarm: REQUIRED,
    name: REQUIRED,
    goal: { ...textOption("What it is to do"), demandOption: true },
    check: textOption("A command that passes when the goal is met"),
    role: textOption('Completes "You are …"'),
    model: textOption("A profile of the swarm's goal file"),
  },
  async run({ swarm, name, goal = "", check, role, model }, { roslin, console }) {
    const added = await roslin.open(swarm).spawn(name, { goal, check, role, model });
    console.result(added, () => [`Added ${added.swarm}/${added.clone}.`]);
    noteDelivery(added, console);
  },
});
