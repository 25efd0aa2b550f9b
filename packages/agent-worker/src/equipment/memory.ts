import type { Equipment } from "@roslin/agent";
import { messageOf, RoslinError } from "@roslin/base";
import type { Bus } from "@roslin/bus";
import { Namespace, recall } from "@roslin/memory";
import { type Assignment, type Handlers, type LogEntry, type Memory, namespacesOf } from "@roslin/protocol";
import type { Endpoints } from "../endpoints.ts";

/** How long a recall waits for memories that have no vector yet. */
const INDEXING_MS = 10_000;
const MOST_OPEN = 200;

/** The namespaces that this worker has indexed. The one that was used longest ago is let go first. */
export class Library {
  private readonly open = new Map<string, Namespace>();

  constructor(private readonly bus: Bus) {}

  namespace(name: string): Namespace {
    const namespace = this.open.get(name) ?? new Namespace(name, this.bus.memories.open(name));
    this.open.delete(name);
    this.open.set(name, namespace);
    const [oldest = name] = this.open.keys();
    if (this.open.size > MOST_OPEN) this.open.delete(oldest);
    return namespace;
  }
}

type MemoryCalls = Pick<Equipment, "remember" | "rememberSolution" | "recall" | "forget">;

export function memoryCalls(
  assignment: Assignment,
  library: Library,
  endpoints: Endpoints,
  log: (entry: LogEntry) => void,
): Handlers<MemoryCalls> {
  const { memory, embeddings } = assignment.spec;
  const { redactor } = endpoints;
  const source = `${assignment.swarm}/${assignment.clone}`;
  const warn = (msg: string) => log({ type: "notice", level: "warn", msg });
  const [ownName, ...others] = memory ? namespacesOf(memory, assignment.project) : [];
  const own = () => {
    if (ownName === undefined) throw new RoslinError("conflict", `${assignment.clone} has no memory.`);
    return library.namespace(ownName);
  };
  // `roslin memory add NAME` cannot tell a goal's name from a named namespace, and stores under the latter. What a
  // person has added there from this project is for the goal's shared namespace too.
  const twin = memory && !memory.isPrivate && memory.own !== ownName ? memory.own : null;
  const admits = ({ addedIn }: Memory, namespace: string) =>
    namespace !== twin || addedIn === assignment.project?.folder;
  const embedder = async () =>
    embeddings && endpoints.embedder(embeddings).catch((error) => void warn(messageOf(error)));
  return {
    remember: ({ text }) => own().remember(redactor.text(text), source),
    rememberSolution: ({ goal, text }) =>
      own()
        .rememberSolution(goal, redactor.text(text), source)
        .then(() => null),
    forget: ({ id }) => own().forget(id),
    async recall({ query: text, limit, goal }) {
      const first = own();
      const readable = [first, ...[...others, ...(twin ? [twin] : [])].map((name) => library.namespace(name))];
      const found = await recall(readable, {
        text,
        limit,
        embedder: (await embedder()) ?? null,
        patienceMs: INDEXING_MS,
        admits,
        warn,
      });
      const solution = goal === undefined ? undefined : first.solutionOf(goal);
      const best = solution ? [{ ...solution, namespace: first.name, score: found[0]?.score ?? 1 }] : [];
      return redactor.deep([...best, ...found.filter(({ id }) => id !== solution?.id)].slice(0, limit));
    },
  };
}
