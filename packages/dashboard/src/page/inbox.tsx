import { harmless, questionVerb, spelledOut } from "@roslin/protocol";
import type { Asked, HomeFrame } from "../wire.ts";
import { Composer, useActing } from "./controls.tsx";
import { linkTo } from "./route.ts";

export function Inbox({ inbox }: HomeFrame) {
  return (
    <main class="narrow">
      <h1>Inbox</h1>
      {inbox.length === 0 && (
        <p class="empty">Nothing waits for you. The questions and approvals of every swarm come here.</p>
      )}
      {inbox.map((asked) => (
        <Question key={`${asked.swarm} ${asked.question.number}`} {...asked} />
      ))}
    </main>
  );
}

/** A reply names its question, so it can never go to one that came after. */
export function Question({ swarm, question }: Asked) {
  const perform = useActing();
  const { clone, kind, text, number } = question;
  const about = { swarm, clone, question: number };
  return (
    <section class="card asked" aria-label={`Question ${number} of ${swarm}`}>
      <p>
        <a href={linkTo(swarm, clone)}>{`${swarm}/${clone}`}</a> {spelledOut(questionVerb(question))}
      </p>
      {text && (kind === "approval" ? <pre>{spelledOut(text)}</pre> : <p class="words">{harmless(text)}</p>)}
      {perform && kind === "question" && (
        <Composer
          hint="Your answer"
          verb="Answer"
          send={(text) => perform({ ...about, verb: "answer", text }, "Answered.")}
        />
      )}
      {perform && kind === "approval" && (
        <div class="choices">
          <button type="button" class="primary" onClick={() => perform({ ...about, verb: "approve" }, "Approved.")}>
            Approve
          </button>
          <button
            type="button"
            onClick={() => perform({ ...about, verb: "approve", always: true }, `${clone} need not ask again.`)}
          >
            Always
          </button>
          <Composer
            hint="What to do instead"
            verb="Deny"
            mayBeEmpty
            send={(text) => perform({ ...about, verb: "deny", text }, "Denied.")}
          />
        </div>
      )}
    </section>
  );
}
