import { hasEnded, messageOf, type Status, sanitize } from "@roslin/client/display";
import { type ComponentChildren, createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { Action } from "../api.ts";
import { act } from "./server.ts";

const NOTICE_MS = 5000;

type Target = Pick<Action, "swarm" | "clone">;

/** Sends an action, and resolves with whether it succeeded. Null for a watcher, who is shown no controls. */
const ActionsProvider = createContext<((action: Action, done: string) => Promise<boolean>) | null>(null);

export const useActions = () => useContext(ActionsProvider);

/** Lets its children send actions, and shows each outcome at the foot of the page. */
export function Controls({ canAct, children }: { canAct: boolean; children: ComponentChildren }) {
  const [notice, setNotice] = useState<{ text: string; isFault: boolean } | null>(null);
  useEffect(() => {
    const timer = setTimeout(() => setNotice(null), notice?.isFault ? 4 * NOTICE_MS : NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);
  const [perform] = useState(() => async (action: Action, done: string) => {
    try {
      const { resume } = await act(action);
      setNotice({ text: resume ? `${done} It is paused, and reads that when it is resumed.` : done, isFault: false });
      return true;
    } catch (error) {
      setNotice({ text: messageOf(error), isFault: true });
      return false;
    }
  });
  return (
    <ActionsProvider.Provider value={canAct ? perform : null}>
      {children}
      <div role="alert">
        {notice && <p class={notice.isFault ? "notice fault" : "notice"}>{sanitize(notice.text)}</p>}
      </div>
    </ActionsProvider.Provider>
  );
}

export function RunControls({ status, ...target }: Target & { status: Status }) {
  const perform = useActions();
  const who = target.clone ?? target.swarm;
  if (!perform || hasEnded(status)) return null;
  const stop = () =>
    confirm(`Stop ${who}, and all the clones below it?`) && perform({ ...target, verb: "stop" }, `${who} has stopped.`);
  const [verb, title] = status === "paused" ? (["resume", "Resume"] as const) : (["pause", "Pause"] as const);
  return (
    <>
      <button type="button" onClick={() => perform({ ...target, verb }, `${who} is ${verb}d.`)}>
        {title}
      </button>
      <button type="button" class="danger" onClick={stop}>
        Stop
      </button>
    </>
  );
}

export function TellBox({ hint, ...target }: Target & { hint: string }) {
  const perform = useActions();
  return (
    perform && <Composer hint={hint} verb="Tell" send={(text) => perform({ ...target, verb: "tell", text }, "Sent.")} />
  );
}

/** Enter sends, and Shift-Enter breaks the line. What could not be sent stays. */
export function Composer(props: {
  hint: string;
  verb: string;
  mayBeEmpty?: boolean;
  send(text: string): Promise<boolean>;
}) {
  const { hint, verb, mayBeEmpty, send } = props;
  const [text, setText] = useState("");
  const [isSending, setSending] = useState(false);
  const canSend = !isSending && (mayBeEmpty || text.trim() !== "");
  const submit = async (event: Event) => {
    event.preventDefault();
    if (!canSend) return;
    setSending(true);
    if (await send(text)) setText("");
    setSending(false);
  };
  return (
    <form class="composer" onSubmit={submit}>
      <textarea
        rows={Math.min(6, text.split("\n").length)}
        aria-label={hint}
        placeholder={hint}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event)}
      />
      <button type="submit" disabled={!canSend}>
        {verb}
      </button>
    </form>
  );
}
