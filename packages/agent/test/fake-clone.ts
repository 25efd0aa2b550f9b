import { readdirSync, readFileSync } from "node:fs";
import { assistantMessage, DEFAULT_LIMITS, DEFAULT_SANDBOX, describeEffect, NO_OUTPUT, textOf } from "@roslin/protocol";
import { applyToJournal, emptyJournal } from "@roslin/state";
import { modelDriver } from "../src/drivers/model.ts";
import { live } from "../src/live.ts";
import { PromptRenderer } from "../src/prompt-renderer.ts";

const PROMPTS_FOLDER = new URL("../../../configs/prompts/", import.meta.url);
export const PROMPTS = Object.fromEntries(
  readdirSync(PROMPTS_FOLDER, { recursive: true })
    .filter((file) => file.endsWith(".md"))
    .map((file) => [file.slice(0, -".md".length), readFileSync(new URL(file, PROMPTS_FOLDER), "utf8")]),
);

const SPEC = {
  name: "lead",
  goals: ["Paint the door"],
  role: null,
  personality: {},
  attributes: [],
  constraints: [],
  instructions: null,
  setup: [],
  commands: [],
  check: null,
  result: null,
  isChat: false,
  optional: false,
  item: null,
  inherits: null,
  base: null,
  sandbox: DEFAULT_SANDBOX,
  approve: [],
  memory: null,
  tools: { without: [], modules: [], mcp: {}, functions: [] },
  output: "trim",
};

const FACTS = { kind: "bwrap", files: [], hidden: [], readOnly: [], warnings: [], hasGuide: false };

export class Crash extends Error {}

export const call = (name, input = {}) => ({ id: "", name, arguments: JSON.stringify(input) });
export const shell = (command) => call("shell", { command });
export const finish = (result = "done") => call("finish", { result });

/**
 * One clone, with everything outside its process kept in memory. As the real runner and supervisor do, the fakes answer
 * a repeated id from their logs. The sandbox knows `touch FILE`, `test FILE`, `false` and `halt`, which loses
 * the sandbox. Any other command succeeds.
 */
export class FakeClone {
  records = [];
  letters = [];
  logs = [];
  /** Every request that reached the model. */
  requests = [];
  /** Every effect that really happened, in order. */
  effects = [];
  /** The questions that were put to the user, by ticket. */
  questions = new Map();
  files = new Set();
  /** Called after each effect and each new question, so that a test can react as a user or a child would. */
  onEffect = (_what) => {};
  onQuestion = (_question) => {};
  private epoch = 0;
  private readonly effectLog = new Map();
  private readonly delivered = new Set();
  private readonly watchers = new Set();

  /** `script` holds the model's replies by step: a text, a call or a list of calls. Null means that there is no model. */
  constructor(
    private readonly script,
    private readonly spec = {},
  ) {}

  get state() {
    const state = emptyJournal();
    for (const record of structuredClone(this.records)) applyToJournal(state, record);
    return state;
  }

  /** The text of each message that the model has been sent, apart from its own replies. */
  get heard() {
    return (this.requests.at(-1)?.messages ?? []).filter(({ role }) => role !== "assistant").map(textOf);
  }

  post(mail) {
    this.letters.push({ number: this.letters.length + 1, mail });
    for (const notify of this.watchers) notify();
  }

  /** Answers the newest question. */
  answer(answer) {
    this.post({ type: "answer", ticket: [...this.questions.keys()].at(-1), answer });
  }

  /** Runs one incarnation. It crashes where the journal would grow past `maxRecords`. */
  async run({ maxRecords = Infinity, resumes = 0 } = {}) {
    const { state } = this;
    const append = (event) => {
      if (this.records.length >= maxRecords) throw new Crash();
      const record = { ...event, atMs: 0 };
      this.records.push(structuredClone(record));
      applyToJournal(state, record);
    };
    append({ type: "claimed", epoch: ++this.epoch });
    const known = (cursor) => this.letters.slice(cursor);
    const dispatch = (handlers) => async (method, request) => handlers[method](request);
    const clone = {
      assignment: this.assignment(resumes),
      driver: modelDriver,
      prompts: new PromptRenderer(PROMPTS),
      journal: { state, append },
      mailbox: { known, after: async (cursor) => known(cursor), watch: (...watch) => this.watch(...watch) },
      model: this.script && { room: 100_000, lacksToolCalling: false, turn: async (...turn) => this.reply(...turn) },
      sandbox: dispatch(this.sandbox),
      swarm: dispatch(this.swarm),
      worker: dispatch(this.worker),
      log: (entry) => this.logs.push(entry),
      now: () => 0,
    };
    return live(clone, { aborted: false });
  }

  private assignment(resumes) {
    return {
      swarm: "test",
      clone: "lead",
      epoch: this.epoch,
      round: 1,
      reopening: null,
      revision: 0,
      resumes,
      spec: { ...SPEC, ...this.spec },
      superior: null,
      predecessors: [],
      models: [],
      maySpawn: true,
      isAlone: false,
      limits: DEFAULT_LIMITS,
      runner: "runner",
      sandbox: { workspace: { mode: "shared", origin: null } },
    };
  }

  private reply(request, { step }) {
    this.requests.push(request);
    const reply = this.script[step - 1];
    if (reply === undefined) return { type: "failed", reason: `the script has no step ${step}` };
    const message = typeof reply === "string" ? assistantMessage(reply) : assistantMessage("", [reply].flat());
    return { type: "reply", reply: { message, fault: null, usage: null } };
  }

  private watch(cursor, matters, onMail) {
    const stop = () => void this.watchers.delete(notify);
    const notify = () => {
      const found = this.letters.slice(cursor).find(({ mail }) => matters(mail));
      if (!found) return;
      stop();
      onMail(found.mail);
    };
    this.watchers.add(notify);
    notify();
    return stop;
  }

  private happen(what) {
    this.effects.push(what);
    this.onEffect(what);
  }

  /** `what` is null for an effect that need not be reported after a power cut. */
  private logged(id, what, act) {
    if (!this.effectLog.has(id)) this.effectLog.set(id, { id, what, result: act() });
    return this.effectLog.get(id).result;
  }

  private deliverOnce(id, what) {
    if (!this.delivered.has(id)) this.happen(what);
    this.delivered.add(id);
  }

  private execute(command) {
    const [program, file] = command.split(" ");
    if (program === "touch") this.files.add(file);
    this.happen(command);
    if (program === "halt") return { state: "lost", output: NO_OUTPUT };
    const exitCode = Number(program === "false" || (program === "test" && !this.files.has(file)));
    return { state: "exited", exitCode, output: { ...NO_OUTPUT, head: `ran ${command}` }, job: null };
  }

  private readonly sandbox = {
    describe: () => FACTS,
    effects: ({ after }) => [...this.effectLog.values()].filter(({ id }) => Number(id) > after),
    run: ({ id, command, fresh }) => this.logged(id, fresh ? null : command, () => this.execute(command)),
    job: ({ id, input }) =>
      this.logged(id, input, () => {
        this.happen(`job ${input}`);
        return { state: "unknown", jobs: [] };
      }),
    file: ({ id, file }) =>
      this.logged(id, file.action === "read" ? null : describeEffect(file), () => {
        this.happen(describeEffect(file));
        return file.action === "read" ? { state: "read", text: "old", nextLine: null } : { state: "written", bytes: 3 };
      }),
    renew: ({ id }) => this.logged(id, null, () => this.happen("reset")),
    logEffect: ({ id, what }) => this.logged(id, what, () => null),
    checkpoint: () => ({ snapshot: "empty" }),
    interrupt: () => null,
    jobs: () => [],
  };

  private readonly swarm = {
    askers: () => [],
    spawn: ({ id, child }) => {
      this.deliverOnce(id, `clone ${child.name}`);
      return { type: "spawned", name: child.name };
    },
    send: ({ id, to }) => {
      this.deliverOnce(id, `send ${to}`);
      return { type: "sent", reopened: false };
    },
    ask: ({ ticket, question }) => {
      if (!this.questions.has(ticket)) {
        this.questions.set(ticket, question);
        this.onQuestion(question);
      }
      return { type: "asked", number: this.questions.size };
    },
  };

  private readonly worker = {
    cancel: () => null,
    extensionTools: () => this.spec.tools.functions,
    callExtension: ({ name, state = 0, isRepeat }) => {
      if (isRepeat) return { type: "lost" };
      this.happen(name);
      return { type: "returned", text: `call ${state + 1}`, state: state + 1 };
    },
    search: ({ query }) => {
      this.happen(`search ${query}`);
      return { type: "found", hits: [] };
    },
  };
}
