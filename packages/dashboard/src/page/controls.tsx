import { hasEnded, messageOf, plural, type Status, sanitize } from "@roslin/client/display";
import { type ComponentChildren, createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { Action } from "../api.ts";
import { Button } from "./button.tsx";
import { linkTo } from "./route.ts";
import { act } from "./server.ts";

const NOTICE_MS = 5000;

export type Target = Pick<Action, "swarm" | "clone">;

/** Sends an action, and resolves with whether it succeeded. Null for a watcher, who is shown no controls. */
const ActionsProvider = createContext<((action: Action, done: string) => Promise<boolean>) | null>(null);

export const useActions = () => useContext(ActionsProvider);

/** Lets its children send actions, and shows each outcome at the foot of the page, beside `footer`. */
export function Controls(props: { canAct: boolean; footer: ComponentChildren; children: ComponentChildren }) {
  const [notice, setNotice] = useState<{ text: string; isFault: boolean } | null>(null);
  useEffect(() => {
    const timer = setTimeout(() => setNotice(null), notice?.isFault ? 4 * NOTICE_MS : NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);
  const [perform] = useState(() => async (action: Action, done: string) => {
    try {
      const { swarm, resume } = await act(action);
      if (action.verb === "fork") location.hash = linkTo(swarm, action.clone);
      setNotice({ text: resume ? `${done} It is paused, and reads that when it is resumed.` : done, isFault: false });
      return true;
    } catch (error) {
      setNotice({ text: messageOf(error), isFault: true });
      return false;
    }
  });
  return (
    <ActionsProvider.Provider value={props.canAct ? perform : null}>
      {props.children}
      <footer class={notice?.isFault ? "foot fault" : "foot"}>
        <p role="alert">{notice && sanitize(notice.text)}</p>
        {props.footer}
      </footer>
    </ActionsProvider.Provider>
  );
}

/** `retries` is how many clones a retry would reopen. */
export function RunControls({ status, retries, ...target }: Target & { status: Status; retries: number }) {
  const perform = useActions();
  const who = target.clone ?? target.swarm;
  if (!perform) return null;
  const stop = () =>
    confirm(`Stop ${who}, and all the clones below it?`) && perform({ ...target, verb: "stop" }, `${who} has stopped.`);
  const [verb, title] = status === "paused" ? (["resume", "Resume"] as const) : (["pause", "Pause"] as const);
  const retried = target.clone ?? plural(retries, "clone");
  return (
    <>
      {retries > 0 && (
        <Button key="retry" onClick={() => perform({ ...target, verb: "retry" }, `Retrying ${retried}.`)}>
          {target.clone ? "Retry" : `Retry ${retried}`}
        </Button>
      )}
      {!hasEnded(status) && (
        <>
          <Button onClick={() => perform({ ...target, verb }, `${who} is ${verb}d.`)}>{title}</Button>
          <Button class="danger" onClick={stop}>
            Stop
          </Button>
        </>
      )}
    </>
  );
}
