import { Voice } from "@roslin/agent";
import {
  type Brief,
  type Budget,
  type CutShort,
  type Handlers,
  hasCode,
  type LogEntry,
  type ModelRequest,
  type Redactor,
  type RunningLow,
  type Thought,
  type Turn,
} from "@roslin/protocol";
import type { Greeting, WorkerLink } from "../clone/link.ts";
import { applyChange, NO_REQUEST } from "../clone/request-change.ts";
import type { Desk } from "../thinking/desk.ts";
import { Speech } from "../thinking/speech.ts";
import { Thinker } from "../thinking/thinker.ts";
import type { Workplace } from "../workplace.ts";

/** The model requests of one life of a clone. */
export class Mind {
  private thinking: Promise<unknown> = Promise.resolve();
  /** As the last settlement left it. */
  private budget: Promise<Budget | null> = Promise.resolve(null);
  /** The limits that this life has been told are near. */
  private readonly low = new Set<string>();
  private request = NO_REQUEST;
  private thinker: Promise<Thinker> | undefined;

  /** `errand` gives a signal that aborts when the clone cuts this request short, or its process has gone. */
  constructor(
    private readonly brief: Brief,
    private readonly place: Workplace,
    private readonly log: (entry: LogEntry) => void,
    private readonly errand: () => AbortSignal,
    private readonly journalled: () => Promise<void>,
  ) {
    const { key, clone, epoch } = brief;
    if (epoch > 1) this.expectBudget((supervisor) => supervisor("budget", { key, clone, epoch }));
  }

  readonly calls: Handlers<Pick<WorkerLink, "turn" | "aside">> = {
    turn: ({ change, turn }) => {
      this.request = applyChange(this.request, change);
      return this.takeTurn(turn);
    },
    aside: (request) => this.think(request, null, null, this.errand()),
  };

  /** A model that is named but cannot be used counts as one: the first request then says what is wrong. */
  describe(): Promise<Greeting["model"]> {
    return this.place.endpoints.resolve(this.brief.model, this.brief.priced).then(
      (found) => found && { room: found.room, isSimple: found.manners.toolCalls === "text" },
      () => ({ room: Number.MAX_SAFE_INTEGER, isSimple: false }),
    );
  }

  /** Resolves when the request under way is over, and has been settled. */
  async settled(): Promise<void> {
    await this.thinking;
    await this.budget;
  }

  /** It outlasts any outage. A request that stayed unsettled would hold its place at the gate while the clone works on. */
  private expectBudget(ask: (supervisor: Desk["supervisor"]) => Promise<Budget>): void {
    const { bus } = this.place;
    this.budget = ask(bus.supervisor()).catch((error) => {
      if (!hasCode(error, "unavailable")) throw error;
      this.log({ type: "waiting", msg: "waiting for a supervisor" });
      return ask(bus.supervisor(Infinity));
    });
    this.budget.catch(() => {});
  }

  private async takeTurn(turn: Turn): Promise<Thought | CutShort | RunningLow> {
    const { bus, endpoints } = this.place;
    const { key, clone, spec } = this.brief;
    const signal = this.errand();
    const budget = await this.budget;
    if (budget?.low.some((limit) => !this.low.has(limit))) {
      for (const limit of budget.low) this.low.add(limit);
      return { type: "low", budget };
    }

    const speech = new Speech(endpoints.redactor, (text, offset) => {
      bus.say(key, clone, { text, offset });
      if (spec.stays) this.log({ type: "words", msg: text, fields: { offset } });
    });
    return this.think(this.request, turn, speech, signal).catch((error) => {
      if (!signal.aborted) throw error;
      return { type: "cut", said: spec.stays ? speech.said : "" };
    });
  }

  private think(request: ModelRequest, turn: Turn | null, speech: Speech | null, signal: AbortSignal) {
    this.thinker ??= this.makeThinker();
    const thought = Promise.all([this.thinker, this.budget])
      .then(([thinker]) => thinker.think({ request, turn, speech, signal }))
      .then((found) => masked(found, this.place.endpoints.redactor));
    this.thinking = thought.catch(() => {});
    return thought;
  }

  private async makeThinker(): Promise<Thinker> {
    const { brief, place, log } = this;
    const { endpoints, logbook } = place;
    const voice = new Voice(await place.prompts(brief));
    const desk: Desk = {
      brief,
      worker: place.name,
      supervisor: place.bus.supervisor(),
      say: (name, view) => voice.say(name, view),
      journalled: this.journalled,
      secretsIn: (text) => endpoints.secretsIn(text),
      settleLater: (settlement) => this.expectBudget((supervisor) => supervisor("settle", settlement)),
      log,
      record: (entry) => brief.debug && logbook.record(brief.swarm, brief.clone, endpoints.redactor.deep(entry)),
    };
    return new Thinker(desk, endpoints);
  }
}

/** A reply's words are only shown. Its calls are acted on, and what its provider has signed must go back as it came. */
function masked(thought: Thought, redactor: Redactor): Thought {
  if (thought.type !== "reply") return redactor.deep(thought);
  const { message } = thought.reply;
  return { type: "reply", reply: { ...thought.reply, message: { ...message, text: redactor.text(message.text) } } };
}
