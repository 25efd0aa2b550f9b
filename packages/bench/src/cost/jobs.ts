import { call, finish, type Reply, shell, type Turn } from "@roslin/testkit/cluster";

/** A reply, and how long it and its calls take on the server's clock. */
export interface Step extends Reply {
  seconds?: number;
}

export interface Job {
  name: string;
  files?: Record<string, string>;
  goal: string;
  compactions?: number;
  /** `step` counts the clone's turns from 1, through its compactions. */
  reply(turn: Turn, step: number): Step;
}

const WORDS = "the parser reads each token from its input and builds a node for every rule that it can match".split(
  " ",
);

/** Text of about this many tokens, which differs from that of any other seed. */
export function prose(seed: string, tokens: number): string {
  return `${seed}: ${Array.from({ length: tokens }, (_, at) => WORDS[at % WORDS.length]).join(" ")}.`;
}

/** A step that says `said` tokens, and runs a command that prints `lines` lines of about 14 tokens. */
function work(seed: string, lines: number, said: number, seconds = 15): Step {
  const command = `seq -f '${seed} line %g: export const value = compute(input);' ${lines}`;
  return { ...shell(command), text: prose(seed, said), seconds };
}

const siblings: Job = {
  name: "50 siblings with a 25 KB `AGENTS.md`",
  files: { "workspace/AGENTS.md": prose("Conventions", 6000).slice(0, 25_000) },
  goal: "clones: {worker: {goal: Review one module., count: 50}}",
  reply: ({ clone }, step) => (step < 3 ? work(`${clone}.${step}`, 50, 100, 1) : finish(prose(clone, 100))),
};

/** The lead reads for ten steps. Five times, it then starts a clone, waits for it, and checks its work. */
const waitingLead: Job = {
  name: "A lead that waits 20 minutes, five times",
  goal: "goal: Port the five modules.",
  reply({ clone }, step) {
    if (clone !== "lead") return step <= 5 ? work(`${clone}.${step}`, 50, 100, 240) : finish(prose(clone, 200));
    if (step <= 10) return work(`read.${step}`, 200, 150);
    const [round, phase] = [Math.floor((step - 11) / 3) + 1, (step - 11) % 3];
    if (round > 5) return finish(prose("report", 300));
    if (phase === 0) return call("clone", { name: `port-${round}`, goal: prose(`module ${round}`, 200) });
    return phase === 1 ? call("wait") : work(`check.${round}`, 100, 150);
  },
};

/** A model that says little leaves turns that are mostly output, which a compaction can drop. */
function longJob(name: string, compactions: number, said: number, lines: number): Job {
  return {
    name,
    goal: "goal: Rewrite the parser.",
    compactions,
    reply: (_, step) => (step < 150 ? work(`step.${step}`, lines, said) : finish(prose("report", 300))),
  };
}

export const JOBS = {
  siblings,
  waitingLead,
  summaries: longJob("150 steps through two compactions", 2, 400, 130),
  drops: longJob("150 terse steps with long output, which is dropped", 7, 10, 500),
};
