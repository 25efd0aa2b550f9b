import {
  type AgentEnd,
  type AgentEvent,
  type AgentNews,
  assistantMessage,
  imagesOf,
  type JournalEvent,
  type Note,
  type PermissionRequest,
  type Task,
  type ToolCall,
  textOf,
} from "@roslin/protocol";
import type { JournalState } from "@roslin/state";
import { seekConsent, withhold } from "../approval/consent.ts";
import { needsConsent } from "../approval/patterns.ts";
import { warnOfLimits } from "../budget.ts";
import { type Clone, type Driver, done, leaveFor } from "../clone.ts";
import { spellings } from "../files.ts";
import { isUrgent, watchMailDuring } from "../interruptions.ts";
import { checkpoint, isIsolated } from "../isolation/copy.ts";
import { toolsetOf } from "../tools/toolset.ts";
import { briefing, resumption } from "./briefing.ts";

/** An agent works on files and runs commands with tools of its own. */
const REPLACED_TOOLS = ["shell", "job", "read", "write", "edit", "reset"];

/**
 * Parking ends the agent's process, and starting again costs it seconds and a request. So it waits for a tool's result
 * for as long as its MCP client is sure to, and for consent for as long as a user who is at hand might take.
 */
const PATIENCE_MS = { result: 20_000, consent: 600_000 };

/**
 * Lets another maker's agent decide the clone's steps, and records them as if a model had. The agent's own calls are
 * recorded when they have ended. A call of one of Roslin's tools, and the end of its turn, become tasks of the loop.
 *
 * The agent's process belongs to one incarnation, and so does all that is held here. Whatever the journal has after
 * the last reply is told to the next process again.
 */
export class AgentDriver implements Driver {
  private isOpen = false;
  /** The texts that the agent is still to be told, and the notes whose texts have been put among them. */
  private readonly untold: string[] = [];
  private readonly collected = new WeakSet<Note>();
  /** What this process of the agent is waiting for. */
  private awaitedCall: string | null = null;
  private awaitsConsent = false;

  parkAfterMs({ agent, tasks: [task] }: JournalState): number | null {
    if (this.awaitsConsent && agent.request) return PATIENCE_MS.consent;
    const isAwaited = task?.type === "call" && task.call.id === this.awaitedCall && task.call.name !== "finish";
    return isAwaited ? PATIENCE_MS.result : null;
  }

  async step(clone: Clone): Promise<JournalEvent> {
    const { state } = clone.journal;
    const unsettled = state.agent.request && (await this.seekPermission(clone, state.agent.request));
    if (unsettled) return unsettled;
    if (!this.isOpen) return this.open(clone);
    const watch = { cursor: state.cursor, matters: isUrgent };
    const news = this.takeNews(clone);
    if (news) await watchMailDuring(clone, watch, clone.worker("tellAgent", news));
    for (;;) {
      const event = await watchMailDuring(clone, { ...watch, matters: () => true }, clone.worker("followAgent", null));
      const next = await this.record(clone, event);
      if (next) return next;
    }
  }

  private async open(clone: Clone): Promise<JournalEvent> {
    const { state } = clone.journal;
    const tools = (await toolsetOf(clone)).offered.filter(({ name }) => !REPLACED_TOOLS.includes(name));
    const render = (section: string) => clone.prompts.render(`agent#${section}`);
    const texts = { finishing: render("finishing"), superseded: render("superseded") };
    const opened = await clone.worker("openAgent", { session: state.agent.session, tools, texts });
    if (opened.type !== "opened") return afterEnd(clone, opened);
    this.isOpen = true;
    this.untold.push(opened.isResumed ? resumption(clone) : briefing(clone));
    if (state.agent.session !== null) {
      const from = opened.isResumed ? "its own saved state" : "a briefing, since it has no saved state";
      clone.log({ type: "notice", msg: `its agent goes on from ${from}`, fields: { resumed: opened.isResumed } });
    }
    return { type: "agent_opened", session: opened.session };
  }

  private collectNotes({ notes }: JournalState): void {
    for (const note of notes) {
      if (!this.collected.has(note)) this.untold.push(note.text);
      this.collected.add(note);
    }
  }

  private takeNews({ journal: { state }, mailbox }: Clone): AgentNews | null {
    this.collectNotes(state);
    const text = this.untold.splice(0).join("\n\n");
    const id = this.awaitedCall;
    const message = id && state.messages.findLast((each) => each.role === "tool" && each.callId === id);
    this.awaitedCall = null;
    if (!message && !text) return null;
    return {
      result: message ? { id, text: textOf(message), images: imagesOf(message) } : null,
      text,
      isUrgent: mailbox.known(state.seen).some(({ mail }) => isUrgent(mail)),
      cursor: state.cursor > state.seen ? state.cursor : null,
    };
  }

  /** Returns the event to record next, or null if there is nothing to record. */
  private async record(clone: Clone, event: AgentEvent): Promise<JournalEvent | null> {
    const { assignment, journal, prompts } = clone;
    switch (event.type) {
      case "began":
        // The loop is not told, or an eviction would cut the call off.
        journal.append({ type: "agent_began", id: event.id, what: event.what });
        return null;
      case "acted": {
        const { said, call, output, succeeded, waited, wrote } = event;
        if (isIsolated(clone) && !event.isReadOnly) await checkpoint(clone);
        // The reply takes with it any note that the checkpoint has left.
        this.collectNotes(journal.state);
        // The two are stored as one message. Alone, the first would have the loop make the call again.
        journal.append(reply(said, call));
        return done(output, { kind: "executed", succeeded, waited, wrote });
      }
      case "called":
        this.awaitedCall = event.call.id;
        return reply(event.said, event.call);
      case "asked": {
        const request = withChanges(event.request, event.paths);
        if (!needsConsent(assignment.spec.approve, request.command))
          return clone.worker("answerAgent", { request, isAllowed: true });
        this.awaitsConsent = true;
        return { type: "agent_asked", request };
      }
      case "stopped": {
        const message = assistantMessage(event.said);
        const tasks: Task[] = event.isDone ? [{ type: "finish", result: event.said.trim(), by: "model" }] : [];
        return { type: "replied", message, tasks, notes: event.isDone ? [] : [prompts.render("agent#unfinished")] };
      }
      case "cancelled":
        return { type: "read", cursor: journal.state.cursor, notes: [] };
      case "low":
        return warnOfLimits(clone, event.budget);
      default:
        return afterEnd(clone, event);
    }
  }

  /** Returns the event to record while there is no answer, and null once the agent has been given one. */
  private async seekPermission(clone: Clone, request: PermissionRequest): Promise<JournalEvent | null> {
    const refusal = await seekConsent(clone, request);
    if (refusal?.type === "open") return refusal.next;
    const allowed = this.awaitsConsent ? null : clone.prompts.render("agent#allowed", request);
    this.awaitsConsent = false;
    // The answer is stored before the agent acts on it, so that one consent is never used twice.
    clone.journal.append(refusal ? withhold(clone, refusal, request.text || request.action) : done(allowed));
    return clone.worker("answerAgent", { request, isAllowed: !refusal });
  }
}

/** After an exit, the supervisor starts the clone again as after any crash, and fails it if that keeps happening. */
function afterEnd(clone: Clone, end: AgentEnd): JournalEvent {
  if (end.type === "exited") throw new Error(`its agent ${end.how}`);
  return leaveFor(clone, end);
}

/** An agent does not say whether it would write a file or edit it, so a pattern for either applies. */
function withChanges(request: PermissionRequest, paths: string[]): PermissionRequest {
  const changes = paths
    .flatMap(spellings)
    .flatMap((path) => ["write", "edit"].map((verb) => `${verb} ${JSON.stringify(path)}`));
  return { ...request, command: [request.command, ...changes].join("\n") };
}

function reply(said: string, call: ToolCall): JournalEvent {
  return { type: "replied", message: assistantMessage(said, [call]), tasks: [{ type: "call", call }], notes: [] };
}
