import { Agent, BridgeServer, endOf, launchOf, readLogin } from "@roslin/acp";
import { protocolFor } from "@roslin/acp/presets";
import type { AgentServices } from "@roslin/agent";
import { messageOf, Redactor, RoslinError } from "@roslin/base";
import {
  AGENT_MCP_SERVER,
  type AgentEvent,
  type AgentNews,
  type AgentSpec,
  agentName,
  type PermissionRequest,
  whyAgentUnfit,
} from "@roslin/protocol";
import type { ModelContext } from "../model/context.ts";
import { TextStream } from "../model/text-stream.ts";
import { openChannel } from "./channel.ts";
import { MeteredEndpoint } from "./endpoint.ts";
import { Meter } from "./meter.ts";
import { ReportedSpending } from "./reported.ts";
import { Steps } from "./steps.ts";

/** An agent that makes more calls than this with no model request is not using the endpoint, so each is a step. */
const MAX_CALLS_PER_REQUEST = 50;

type Request<Method extends keyof AgentServices> = Parameters<AgentServices[Method]>[0];

/** Runs the agent of one incarnation: starts it in the clone's sandbox, and pays for its requests. */
export class AgentHost {
  private readonly spec: AgentSpec;
  private readonly steps: Steps;
  private readonly reported = new ReportedSpending();
  private readonly logins = new Redactor([]);
  private running: { agent: Agent; bridge: BridgeServer; endpoint: MeteredEndpoint } | undefined;
  /** How many steps it has taken since the endpoint had served this many requests. */
  private unmetered = { steps: 0, requests: 0 };
  /** What the user has allowed before the agent was started. */
  private consent: PermissionRequest | null = null;
  private isClosed = false;

  constructor(private readonly context: ModelContext) {
    const { spec } = context.assignment;
    // A template can take tools from the children of an agent.
    const unfit = whyAgentUnfit(spec);
    if (unfit || !spec.agent) throw new RoslinError("setup", unfit ?? "This clone has no agent.");
    this.spec = spec.agent;
    this.steps = new Steps(context);
  }

  async open({ session, tools, texts }: Request<"openAgent">): Promise<ReturnType<AgentServices["openAgent"]>> {
    const { context, spec } = this;
    const { worker, assignment, log } = context;
    const mustAsk = assignment.spec.approve.length > 0;
    const accessAt = await this.access();
    const { channel, workspace } = await openChannel(context);
    if (this.isClosed) channel.destroy();
    log({ type: "notice", msg: `starting ${agentName(spec)}` });

    const bridge: BridgeServer = new BridgeServer(channel, {
      launch: (info) => launchOf(spec, accessAt(info), mustAsk),
      mcp: (connection) => agent.serveTools(connection),
      model: (path, request, response) =>
        spec.login ? response.writeHead(404).end() : endpoint.serve(path, request, response),
    });
    const publish = (text: string, offset: number) =>
      worker.bus.publishText(assignment.key, assignment.clone, { text, offset });
    const agent = new Agent(bridge, {
      workspace,
      tools,
      texts,
      mustAsk,
      log,
      text: new TextStream(worker.endpoints.redactor, publish),
      title: `${assignment.swarm}/${assignment.clone}`,
      limitMs: assignment.limits.commandTimeMs,
      consent: this.consent,
      isMetered: !spec.login,
      onUsage: (totals) => spec.login && this.reported.add(totals),
      endingOf: () => endpoint.ending,
    });
    const endpoint: MeteredEndpoint = new MeteredEndpoint(context, new Meter(context, this.steps), agent);
    this.running = { agent, bridge, endpoint };
    endOf(spec, agent, bridge.exited).then(
      (end) => agent.stop(end),
      (error) => agent.stop({ type: "exited", how: `was lost: ${messageOf(error)}` }),
    );

    const servers = bridge.info.then(({ mcp: { env, ...command } }) => [
      { name: AGENT_MCP_SERVER, ...command, env: Object.entries(env).map(([name, value]) => ({ name, value })) },
    ]);
    const opened = await agent.open(session, servers);
    if (opened.type === "opened" && opened.isResumed) this.reported.resume(assignment.used.spent);
    return opened;
  }

  async tell(news: AgentNews, interrupt: AbortSignal): Promise<null> {
    const { worker, ref } = this.context;
    const isTold = await this.running?.agent.tell(news, interrupt);
    if (isTold && news.cursor !== null) await worker.supervisor("heard", { ...ref, cursor: news.cursor });
    return null;
  }

  async follow(signal: AbortSignal): Promise<AgentEvent> {
    if (!this.running) throw new RoslinError("bad_input", "The agent has not been started.");
    const { agent, endpoint } = this.running;
    if (this.unmetered.requests !== endpoint.count) this.unmetered = { steps: 0, requests: endpoint.count };
    const isUnmetered = this.spec.login || this.unmetered.steps >= MAX_CALLS_PER_REQUEST;
    const setback = isUnmetered && (await this.steps.beginUnmetered());
    if (setback) agent.stop(setback);
    // The process may have exited meanwhile.
    if (this.isClosed) await this.steps.endUnmetered(this.reported.take(), false);
    const event = this.masked(await agent.follow(signal));
    if (event.type === "acted" || event.type === "called" || event.type === "stopped") {
      this.unmetered.steps += 1;
      await this.steps.endUnmetered(this.reported.take(), true);
    }
    return event;
  }

  answer({ request, isAllowed }: Request<"answerAgent">): null {
    if (this.running) this.running.agent.answer(request, isAllowed);
    else this.consent = isAllowed ? request : null;
    return null;
  }

  /** Resolves when its requests are settled. The runner ends its process. */
  async close(): Promise<void> {
    this.isClosed = true;
    const { agent, bridge, endpoint } = this.running ?? {};
    agent?.stop({ type: "exited", how: "was ended" });
    bridge?.close();
    await endpoint?.close();
    await this.steps.endUnmetered(this.reported.take(), false);
  }

  /** Masks secrets. A call that is still to run has to stay as it was written, so only the login is masked in that. */
  private masked(event: AgentEvent): AgentEvent {
    const { redactor } = this.context.worker.endpoints;
    if (event.type === "asked") return this.logins.deep(event);
    if (event.type === "called") return { ...this.logins.deep(event), said: redactor.text(event.said) };
    return redactor.deep(event);
  }

  /** The agent's login, or else what it is told of the metered endpoint at a bridge's address. */
  private async access() {
    const { endpoints } = this.context.worker;
    const { model: profile, priced } = this.context.assignment;
    if (this.spec.login) {
      const login = readLogin(this.spec, endpoints.env);
      for (const secret of login.secrets) for (const each of [endpoints.redactor, this.logins]) each.add(secret);
      return () => login;
    }
    const model = await endpoints.resolve(profile, priced);
    if (!model) throw new RoslinError("setup", "Its agent needs a model.");
    const protocol = protocolFor(this.spec, model);
    const facts = {
      protocol,
      model: model.endpoint.id,
      context: model.capabilities.context,
      maxOutput: model.maxOutput,
    };
    return ({ origin, key }: { origin: string; key: string }) => ({ origin, key, ...facts });
  }
}
