import { createServer } from "node:http";
import { memoize, Redactor } from "@roslin/base";
import { readRequest, resolveModel } from "@roslin/models";
import { listen } from "@roslin/testkit";
import { expect, test } from "vitest";
import { AgentHost } from "../src/agent/host.ts";
import { Meter } from "../src/agent/meter.ts";
import { Steps } from "../src/agent/steps.ts";

/** The context of one clone. Its budget admits `maxSteps`, and keeps each quote and each charge. */
function fakeContext({ model = null, agent = null, maxSteps = Infinity }) {
  const [quotes, charges] = [[], []];
  const budget = {
    async reserve(_model, quote, { step }) {
      quotes.push(quote);
      return step > maxSteps ? { type: "refused", pause: { reason: "no steps" } } : { type: "granted", ...quote };
    },
    settleReply: (_reservation, spent) => void charges.push(spent),
    settle: async (_reservation, spent) => void charges.push(spent),
  };
  const spec = { agent, fallback: [], sandbox: {}, tools: { without: [] } };
  const context = {
    assignment: { spec, used: { steps: 0 } },
    worker: { endpoints: { resolve: async () => model, redactor: new Redactor([]) }, isNews: () => false },
    historyWith: memoize(() => ({ cutAt: 0 })),
    budget,
  };
  return { context, quotes, charges };
}

test("what a provider counts for one agent's request raises that agent's estimates, and no other clone's", async () => {
  const usage = { prompt_tokens: 50_000, completion_tokens: 1 };
  const reply = JSON.stringify({ choices: [{ finish_reason: "stop" }], usage });
  const server = createServer((_request, response) => response.end(reply));
  const baseUrl = `http://${await listen(server)}/v1`;
  const model = await resolveModel({ provider: "openai", id: "any", baseUrl, context: 200_000 }, {}, () => {});
  const request = readRequest("chat", { messages: [{ role: "user", content: "Hello" }] });
  const sink = { begin() {}, write() {}, hasBegun: () => false };
  const { room } = model;

  const estimatesOfNewAgent = async () => {
    const { context, quotes } = fakeContext({ model });
    const meter = new Meter(context, new Steps(context));
    for (const _ of [1, 2]) await meter.relay(request, sink, new AbortController().signal);
    return quotes.map(({ most }) => most.tokens.input);
  };
  expect(await estimatesOfNewAgent()).toEqual([request.estimate, 50_000]);
  expect(await estimatesOfNewAgent()).toEqual([request.estimate, 50_000]);
  expect(model.room).toBe(room);
});

test("an agent with its own login takes no step that is refused, and is charged for all others", async () => {
  const { context, charges } = fakeContext({ agent: { login: true }, maxSteps: 2 });
  const host = new AgentHost(context);
  let [usd, end] = [0, null];
  const agent = {
    stop(why) {
      end ??= why;
    },
    async follow() {
      if (end) return end;
      host.reported.add({ usd: ++usd });
      return { type: "acted" };
    },
  };
  host.running = { agent, endpoint: { count: 0, close() {} } };

  const events = [];
  for (const _ of [1, 2, 3]) events.push((await host.follow(new AbortController().signal)).type);
  await host.close();
  expect(events).toEqual(["acted", "acted", "paused"]);
  expect([usd, ...charges.map((spent) => spent.usd)]).toEqual([2, 1, 1]);
});
