import { escapeInvisible, questionVerb, sanitize } from "@roslin/client/display";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Action, Asked, HomeFrame } from "../api.ts";
import { Button } from "./button.tsx";
import { Composer } from "./composer.tsx";
import { useActions } from "./controls.tsx";
import { linkTo } from "./route.ts";

const STEADY_MS = 700;

export function Inbox({ inbox }: HomeFrame) {
  const isOpening = useRef(true);
  useEffect(() => {
    isOpening.current = false;
  }, []);
  return (
    <main class="narrow">
      <h1>Inbox</h1>
      {inbox.length === 0 && (
        <p class="empty">Nothing waits for you. The questions and approvals of every swarm come here.</p>
      )}
      {inbox.map((asked) => (
        <Question key={`${asked.swarm} ${asked.question.number}`} {...asked} isWithPage={isOpening.current} />
      ))}
    </main>
  );
}

/** A reply names its question, so it can never go to one that came after. */
export function Question({ swarm, question, isWithPage = false }: Asked & { isWithPage?: boolean }) {
  const perform = useActions();
  const card = useRef<HTMLElement>(null);
  const isSteady = useSteady(card, isWithPage);
  // A card that has been replied to stays for a moment, until the feed drops it.
  const [isReplied, setReplied] = useState(false);
  const reply = async (action: Action, done: string) => {
    setReplied(true);
    const isSent = (await perform?.(action, done)) ?? false;
    setReplied(isSent);
    return isSent;
  };
  const consent = (always: boolean, done: string) => (event: MouseEvent) =>
    event.detail <= 1 && reply({ ...about, verb: "approve", always }, done);
  const { clone, kind, text, number } = question;
  const about = { swarm, clone, question: number };
  const composing = { draft: `reply ${swarm} ${number}`, isDisabled: isReplied };
  return (
    <section ref={card} class="card asked" aria-label={`Question ${number} of ${swarm}`}>
      <p>
        <a href={linkTo(swarm, clone)}>{`${swarm}/${clone}`}</a> {escapeInvisible(questionVerb(question))}
      </p>
      {text && (kind === "approval" ? <pre>{escapeInvisible(text)}</pre> : <p class="words">{sanitize(text)}</p>)}
      {perform && kind === "question" && (
        <Composer
          {...composing}
          hint="Your answer"
          verb="Answer"
          send={(text) => reply({ ...about, verb: "answer", text }, "Answered.")}
        />
      )}
      {perform && kind === "approval" && (
        <div class="choices">
          <Button class="primary" isDisabled={!isSteady || isReplied} onClick={consent(false, "Approved.")}>
            Approve
          </Button>
          <Button isDisabled={!isSteady || isReplied} onClick={consent(true, `${clone} need not ask again.`)}>
            Always
          </Button>
          <Composer
            {...composing}
            hint="What to do instead"
            verb="Deny"
            mayBeEmpty={isSteady}
            send={(text) => reply({ ...about, verb: "deny", text }, "Denied.")}
          />
        </div>
      )}
    </section>
  );
}

/** False for a moment after a card has moved, or has come later than its page. A click in that moment was aimed at what was there before. */
function useSteady(card: { current: HTMLElement | null }, isWithPage: boolean): boolean {
  const [place, setPlace] = useState<{ top: number; isSteady: boolean } | null>(null);
  useLayoutEffect(() => {
    const top = card.current?.offsetTop ?? 0;
    if (top !== place?.top) setPlace({ top, isSteady: isWithPage && !place });
  });
  useEffect(() => {
    if (!place || place.isSteady) return;
    const timer = setTimeout(() => setPlace({ ...place, isSteady: true }), STEADY_MS);
    return () => clearTimeout(timer);
  }, [place]);
  return place?.isSteady ?? false;
}
