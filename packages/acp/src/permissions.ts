import type { PermissionOption, RequestPermissionRequest, RequestPermissionResponse } from "@agentclientprotocol/sdk";
import type { AgentEvent, PermissionRequest } from "@roslin/protocol";
import { randomId } from "@roslin/system";
import { Answers } from "./answers.ts";
import { toAsked } from "./own-calls.ts";
import type { Recorder } from "./recorder.ts";

export interface PermissionOptions {
  workspace: string;
  /** The goal has an `approve` policy. Otherwise the sandbox is the only guard, and every request is granted. */
  mustAsk: boolean;
  /** What the user has allowed an earlier process, which this one may do once without asking. */
  consent: PermissionRequest | null;
}

/** Answers an agent's requests for permission. `ask` puts one to the clone, unless the turn is over. */
export class Permissions extends Answers<boolean> {
  private consent: PermissionRequest | null;

  constructor(
    private readonly options: PermissionOptions,
    private readonly recorder: Recorder,
    private readonly ask: (event: AgentEvent) => boolean,
  ) {
    super();
    this.consent = options.consent;
  }

  async respondTo({ toolCall, options }: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    const { recorder } = this;
    const { mustAsk, workspace } = this.options;
    // Roslin's own tools ask for consent themselves.
    const call = recorder.merge(toolCall);
    const isAllowed = call && mustAsk ? await this.decide(toAsked(call, workspace)) : true;
    if (!isAllowed) recorder.drop(toolCall.toolCallId);
    else if (call) recorder.begin(toolCall.toolCallId);
    const kinds: PermissionOption["kind"][] = isAllowed
      ? ["allow_once", "allow_always"]
      : ["reject_once", "reject_always"];
    const [option] = isAllowed === null ? [] : kinds.flatMap((kind) => options.filter((each) => each.kind === kind));
    return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
  }

  private async decide({ request, ...asked }: Extract<AgentEvent, { type: "asked" }>): Promise<boolean | null> {
    if (this.consent?.action === request.action && this.consent.text === request.text) {
      this.consent = null;
      return true;
    }
    this.recorder.logSaid();
    // An agent may use an id again, and an answer must never reach another request than its own.
    const id = randomId(6);
    const answer = this.wait(id);
    if (!this.ask({ ...asked, request: { ...request, id } })) this.give(id, null);
    return answer;
  }
}
