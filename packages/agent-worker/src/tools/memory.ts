import type { CloneToWorker } from "@roslin/agent";
import { messageOf, RoslinError } from "@roslin/base";
import { recall } from "@roslin/memory";
import { type Handlers, type Memory, namespacesOf } from "@roslin/protocol";
import type { CloneContext } from "../context.ts";
import type { ModelClient } from "../model/client.ts";

/** How long a recall waits for memories that have no vector yet. */
const INDEXING_MS = 10_000;

type MemoryCalls = Pick<CloneToWorker, "remember" | "rememberSolution" | "retractSolutions" | "recall" | "forget">;

export function memoryCalls(
  { worker: { namespaces, endpoints }, assignment, log }: CloneContext,
  model: ModelClient,
): Handlers<MemoryCalls> {
  const { memory, embeddings } = assignment.spec;
  const { redactor } = endpoints;
  const source = `${assignment.swarm}/${assignment.clone}`;
  const warn = (msg: string) => log({ type: "notice", level: "warn", msg });
  const [ownName, ...others] = memory ? namespacesOf(memory, assignment.project) : [];
  const own = () => {
    if (ownName === undefined) throw new RoslinError("conflict", `${assignment.clone} has no memory.`);
    return namespaces.get(ownName);
  };
  // `roslin memory add NAME` cannot tell a goal's name from a named namespace, and stores under the latter. So the
  // namespace with the goal's name is read too, but only for what the user added to it from this project.
  const namesake = memory && !memory.isPrivate && memory.own !== ownName ? memory.own : null;
  const filter = ({ addedIn }: Memory, namespace: string) =>
    namespace !== namesake || addedIn === assignment.project?.folder;
  const embedder = async () => embeddings && model.embedder(embeddings).catch((error) => void warn(messageOf(error)));
  return {
    remember: ({ text }) => own().remember(redactor.text(text), source),
    rememberSolution: async ({ goal, text }) => ({
      namespace: own().name,
      id: await own().rememberSolution(goal, redactor.text(text), source),
    }),
    async retractSolutions() {
      for (const { solution } of assignment.predecessors.map(({ outcome }) => outcome))
        if (solution) await namespaces.get(solution.namespace).forget(solution.id);
      return null;
    },
    forget: ({ id }) => own().forget(id),
    async recall({ query: text, limit, goal }) {
      const first = own();
      const readable = [first, ...[...others, ...(namesake ? [namesake] : [])].map((name) => namespaces.get(name))];
      const found = await recall(readable, {
        text,
        limit,
        embedder: (await embedder()) ?? null,
        waitMs: INDEXING_MS,
        filter,
        warn,
      });
      const solution = goal === undefined ? undefined : first.solutionOf(goal);
      const best = solution ? [{ ...solution, namespace: first.name, score: found[0]?.score ?? 1 }] : [];
      return redactor.deep([...best, ...found.filter(({ id }) => id !== solution?.id)].slice(0, limit));
    },
  };
}
