import type { Greeting, WorkerLink } from "@roslin/agent";
import { applyChange, NO_REQUEST, PromptRenderer } from "@roslin/agent";
import { hasCode, type Redactor } from "@roslin/base";
import type {
  Assignment,
  Budget,
  CancelledReply,
  Handlers,
  LogEntry,
  ModelRequest,
  ModelResult,
  RunningLow,
  Turn,
} from "@roslin/protocol";
import { textOf, withText } from "@roslin/protocol";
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
    private readonly assignment: Assignment,
    private readonly place: Workplace,
    private readonly log: (entry: LogEntry) => void,
    private readonly errand: () => AbortSignal,
    private readonly journalled: () => Promise<void>,
  ) {
    const { key, clone, epoch } = assignment;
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
    return this.place.endpoints.resolve(this.assignment.model, this.assignment.priced).then(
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

  private async takeTurn(turn: Turn): Promise<ModelResult | CancelledReply | RunningLow> {
    const { bus, endpoints } = this.place;
    const { key, clone, spec } = this.assignment;
    const signal = this.errand();
    const budget = await this.budget;
    if (budget?.low.some((limit) => !this.low.has(limit))) {
      for (const limit of budget.low) this.low.add(limit);
      return { type: "low", budget };
    }

    const speech = new Speech(endpoints.redactor, (text, offset) => {
      bus.say(key, clone, { text, offset });
      if (spec.isChat) this.log({ type: "words", msg: text, fields: { offset } });
    });
    return this.think(this.request, turn, speech, signal).catch((error) => {
      if (!signal.aborted) throw error;
      return { type: "cut", said: spec.isChat ? speech.said : "" };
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
    const { assignment, place, log } = this;
    const { endpoints, logbook } = place;
    const voice = new PromptRenderer(await place.prompts(assignment));
    const desk: Desk = {
      assignment,
      worker: place.name,
      supervisor: place.bus.supervisor(),
      say: (name, view) => voice.render(name, view),
      journalled: this.journalled,
      secretsIn: (text) => endpoints.secretsIn(text),
      settleLater: (settlement) => this.expectBudget((supervisor) => supervisor("settle", settlement)),
      log,
      record: (entry) =>
        assignment.debug && logbook.record(assignment.swarm, assignment.clone, endpoints.redactor.deep(entry)),
    };
    return new Thinker(desk, endpoints);
  }
}

/** A reply's words are only shown. Its calls are acted on, and what its provider has signed must go back as it came. */
function masked(thought: ModelResult, redactor: Redactor): ModelResult {
  if (thought.type !== "reply") return redactor.deep(thought);
  const { message } = thought.reply;
  return { type: "reply", reply: { ...thought.reply, message: withText(message, redactor.text(textOf(message))) } };
}
